function [seconds, b] = time_call(name, args, seed)
% One call, with its output swallowed.
    rand('twister', seed);
    started = tic;
    evalc('[b, alphas] = feval(name, args{:});');
    seconds = toc(started);
end
