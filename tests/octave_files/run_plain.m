function [b, alphas, next_uniform, failure] = run_plain(name, args, seed)
% One untraced call. A negative seed carries on with the stream as it is.
    b = NaN;
    alphas = NaN;
    failure = 'none';
    if seed >= 0
        rng(seed, 'twister');
    end
    try
        evalc('[b, alphas] = feval(name, args{:});');
    catch problem
        failure = problem.message;
    end
    state = rand('twister');
    next_uniform = rand();
    rand('twister', state);
end
