function [b, alphas] = alternate_passes(oS, maxIter)
% A full pass, then passes over the non-bound alphas until one changes nothing, and so on.
% A full pass that is due is always made, whatever maxIter says.
    passes = 0;
    full_pass_due = true;
    changed = false;
    while full_pass_due || (changed && passes < maxIter)
        rows = find(full_pass_due | (oS.alphas > 0 & oS.alphas < oS.C))';
        [oS, changed] = sweep(oS, rows);
        passes = passes + 1;
        full_pass_due = ~full_pass_due && ~changed;
    end
    b = oS.b;
    alphas = oS.alphas;
end
