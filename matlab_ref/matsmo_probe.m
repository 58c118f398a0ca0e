function [all_steps, all_moves] = matsmo_probe(k, j, Ei, Ej, b, alphas)
%MATSMO_PROBE Collects the steps for MATSMO_RECORD, whose temporary copy calls it before each.
%   Only the alphas that have moved are kept, so the record grows with the steps alone.
    persistent steps moves step_count move_count previous
    if ischar(k)
        if strcmp(k, 'start')
            previous = zeros(j, 1);
        else
            all_steps = steps(:, 1:step_count)';
            all_moves = moves(:, 1:move_count)';
        end
        steps = zeros(5, 64);
        moves = zeros(3, 64);
        step_count = 0;
        move_count = 0;
        return;
    end
    step_count = step_count + 1;
    if step_count > size(steps, 2)
        steps(1, 2 * step_count) = 0;
    end
    steps(:, step_count) = [k; j; Ei; Ej; b];
    for row = find(alphas(:) ~= previous)'
        move_count = move_count + 1;
        if move_count > size(moves, 2)
            moves(1, 2 * move_count) = 0;
        end
        moves(:, move_count) = [step_count; row; alphas(row)];
        previous(row) = alphas(row);
    end
end
