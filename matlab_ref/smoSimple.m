function [b, alphas] = smoSimple(data, label, C, toler, maxIter)
%SMOSIMPLE Linear SVM by SMO with random partners; the same bits as the blog's.
%   Stops once maxIter passes in a row have changed nothing. label is a column of -1 and +1.
    oS = new_state(data, label, C, toler, []);
    oS.marks_rows = false;
    quiet_passes = 0;
    while quiet_passes < maxIter
        [oS, changed] = sweep(oS, 1:numel(label));
        quiet_passes = (quiet_passes + 1) * ~changed;
    end
    b = oS.b;
    alphas = oS.alphas;
end
