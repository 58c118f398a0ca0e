function count = count_errors(data, label, b, alphas, k1, test, truth)
% Errors by plain matrix products, one test row at a time, as the blog's scripts count them.
    sv = alphas ~= 0;
    count = 0;
    for row = 1:size(test, 1)
        if k1 > 0
            f = (alphas(sv) .* label(sv))' * kernelTrans(data(sv, :), test(row, :), k1);
        else
            f = ((alphas .* label)' * data) * test(row, :)';
        end
        count = count + ((sum(f) + b > 0) ~= (truth(row) > 0));
    end
end
