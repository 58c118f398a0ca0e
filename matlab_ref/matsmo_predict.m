function [predicted, decision] = matsmo_predict(model, X)
%MATSMO_PREDICT Predict with a model that matsmo saved. Tested under Octave only.
%   predicted = MATSMO_PREDICT('model.mat', X) gives the class of each row of X, as a column:
%   numbers, logicals or a cell array of text, as in training. model may also be the struct
%   that LOAD returns. The columns of X are the features, unscaled, in the order of training.
%
%   [predicted, decision] = ... also gives f(x), with a column for each pair of classes.
    if ~isstruct(model)
        model = load(model);
    end
    if model.format_version > 1
        error('matsmo:newerModel', 'This model is from a newer matsmo: use its matsmo_predict.');
    end
    if size(X, 2) ~= size(model.sv, 2)
        error('matsmo:width', 'X has %d columns, but the model has %d features.', ...
            size(X, 2), size(model.sv, 2));
    end
    X = double(X);
    bad_row = find(any(isnan(X) | isinf(X), 2), 1);
    if ~isempty(bad_row)
        error('matsmo:notFinite', 'Row %d of X holds NaN or Inf: fill it in or drop it.', bad_row);
    end

    pairs = nchoosek(1:numel(model.classes), 2);
    coef = pair_coefficients(model, pairs);
    sv = full(model.sv);
    decision = zeros(size(X, 1), size(pairs, 1));
    for row = 1:size(X, 1)
        x = full(X(row, :));
        if ~isempty(model.center)
            x = (x - model.center') ./ model.scale';
        end
        % sum, not a matrix product, so that BLAS has no say in a value near 0.
        if strcmp(model.kernel, 'linear')
            scores = sum(model.W .* x, 2)';
        else
            scores = sum(coef .* kernel_values(model, sv, x), 1);
        end
        decision(row, :) = scores + model.b';
    end

    votes = zeros(size(X, 1), numel(model.classes));
    for pair = 1:size(pairs, 1)
        second_wins = decision(:, pair) > 0;
        votes(:, pairs(pair, :)) = votes(:, pairs(pair, :)) + [~second_wins, second_wins];
    end
    [~, winner] = max(votes, [], 2);
    predicted = model.classes(winner);
end

function coef = pair_coefficients(model, pairs)
% alphas .* label, with a row for each support vector and a column for each pair.
    alphas = model.alphas(model.sv_index, :);
    coef = zeros(numel(model.sv_index), size(pairs, 1));
    for pair = 1:size(pairs, 1)
        in_first = model.sv_class == pairs(pair, 1);
        in_second = model.sv_class == pairs(pair, 2);
        coef(in_first, pair) = -alphas(in_first, pairs(pair, 2) - 1);
        coef(in_second, pair) = alphas(in_second, pairs(pair, 1));
    end
end

function K = kernel_values(model, sv, x)
    switch model.kernel
        case 'rbf'
            K = exp(sum((sv - x) .* (sv - x), 2) ./ (-2 * model.k1));
        case 'poly'
            K = (model.gamma * sum(sv .* x, 2) + model.coef0) .^ model.degree;
        case 'sigmoid'
            K = tanh(model.gamma * sum(sv .* x, 2) + model.coef0);
        otherwise
            error('matsmo:kernel', 'Unknown kernel "%s": the model is damaged.', model.kernel);
    end
end
