function [oS, stepped] = update_pair(oS, k, j, Ei, Ej)
% One SMO step. As in the blog, a step under 1e-5 moves alphas(j) and not alphas(k).
    stepped = false;
    old_k = oS.alphas(k);
    if j == -1
        error('matsmo:noPartner', 'No partner for row %d: the blog fails here on index (-1).', k);
    end
    old_j = oS.alphas(j);
    if oS.label(k) == oS.label(j)
        limits = [old_j + old_k - oS.C, old_j + old_k];
    else
        limits = [old_j - old_k, oS.C + old_j - old_k];
    end
    low = max(0, limits(1));
    high = min(oS.C, limits(2));
    eta = product(oS, 2, k, j) - product(oS, 1, k, k) - product(oS, 1, j, j);
    if low == high || eta >= 0
        return;
    end

    new_j = max(min(old_j - oS.label(j) * (Ei - Ej) / eta, high), low);
    oS.alphas(j) = new_j;
    oS.marked(j) = oS.marks_rows;
    if abs(new_j - old_j) < 1e-5
        return;
    end
    new_k = old_k + oS.label(j) * oS.label(k) * (old_j - new_j);
    oS.alphas(k) = new_k;
    oS.marked(k) = oS.marks_rows;

    move_k = oS.label(k) * (new_k - old_k);
    move_j = oS.label(j) * (new_j - old_j);
    b_for_k = oS.b - Ei - product(oS, move_k, k, k) - product(oS, move_j, k, j);
    b_for_j = oS.b - Ej - product(oS, move_k, k, j) - product(oS, move_j, j, j);
    if 0 < new_k && new_k < oS.C
        oS.b = b_for_k;
    elseif 0 < new_j && new_j < oS.C
        oS.b = b_for_j;
    else
        oS.b = (b_for_k + b_for_j) / 2;
    end
    stepped = true;
end

function value = product(oS, scale, first, second)
% scale * K(first, second); in the linear case the row is scaled before the dot product.
    if isempty(oS.gram)
        value = (scale * oS.data(first, :)) * oS.data(second, :)';
    else
        value = scale * oS.gram(first, second);
    end
end
