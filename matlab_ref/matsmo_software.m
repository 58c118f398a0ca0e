function [software, stream, in_order] = matsmo_software()
%MATSMO_SOFTWARE What is running, found by trial where its own word cannot be trusted.
    if exist('OCTAVE_VERSION', 'builtin')
        software = ['Octave ' version()];
    else
        software = ['MATLAB ' version()];
    end

    rng(0, 'twister');
    stream = 'octave';
    if abs(rand() - 0.814723686393179) < 1e-12
        stream = 'matlab';
    end

    % The three kinds of product that the solvers use, against sums taken term by term.
    X = rand(67, 37) - 0.5;
    a = rand(67, 1) - 0.5;
    w = 0;
    for row = 1:size(X, 1)
        w = w + a(row) * X(row, :);
    end
    dots = 0;
    norms = 0;
    for feature = 1:size(X, 2)
        dots = dots + w(feature) * X(:, feature);
        norms = norms + X(:, feature) .* X(:, feature);
    end
    in_order = isequal(a' * X, w);
    for row = 1:size(X, 1)
        x = X(row, :);
        in_order = in_order && w * x' == dots(row) && x * x' == norms(row);
    end
end
