function K = kernelTrans(X, A, k1)
%KERNELTRANS exp(-|x - A|^2 / (2 * k1)) for each row x of X, as a column.
    squared = zeros(size(X, 1), 1);
    for feature = 1:size(X, 2)
        difference = X(:, feature) - A(feature);
        squared = squared + difference .* difference;
    end
    K = exp(squared ./ (-2 * k1));
end
