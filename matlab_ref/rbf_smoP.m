function [b, alphas] = rbf_smoP(data, label, C, toler, maxIter, k1)
%RBF_SMOP smoP with the kernel of kernelTrans; the same bits as the blog's.
    gram = zeros(numel(label));
    for row = 1:numel(label)
        gram(:, row) = kernelTrans(data, data(row, :), k1);
    end
    [b, alphas] = alternate_passes(new_state(data, label, C, toler, gram), maxIter);
end
