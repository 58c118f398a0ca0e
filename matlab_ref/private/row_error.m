function E = row_error(oS, row)
% f(x) - label. The order of the products decides the last bits.
    coef = oS.alphas .* oS.label;
    if isempty(oS.gram)
        score = (coef' * oS.data) * oS.data(row, :)';
    else
        score = coef' * oS.gram(:, row);
    end
    E = score + oS.b - oS.label(row);
end
