function [b, alphas] = smoP(data, label, C, toler, maxIter)
%SMOP Linear SVM by the blog's version of Platt's SMO; the same bits as the blog's.
%   label is a column of -1 and +1. Like the blog's, it usually stops short of the optimum.
    [b, alphas] = alternate_passes(new_state(data, label, C, toler, []), maxIter);
end
