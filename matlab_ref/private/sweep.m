function [oS, changed] = sweep(oS, rows)
% Attempt a step at each of the rows that breaks the KKT conditions.
    changed = false;
    for k = rows
        Ei = row_error(oS, k);
        margin = oS.label(k) * Ei;
        wants_more = margin < -oS.toler && oS.alphas(k) < oS.C;
        wants_less = margin > oS.toler && oS.alphas(k) > 0;
        if wants_more || wants_less
            [j, Ej] = choose_partner(oS, k, Ei);
            [oS, stepped] = update_pair(oS, k, j, Ei, Ej);
            changed = changed || stepped;
        end
    end
end
