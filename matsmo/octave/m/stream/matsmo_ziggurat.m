function [draws, uniforms, values] = matsmo_ziggurat(draws, edges)
% Fills an array with the twister's normal numbers, step for step as streams/mersenne.py does.
% For matsmo_randn, it goes on from the uniform that has just been taken.
    if nargout > 1
        [draws, uniforms, values] = from_its_block(edges);
        return;
    end
    filled = 0;
    while filled < numel(draws)
        [first, second, later] = take_pairs(numel(draws) - filled);
        [values, kept, layer] = candidates(first, second, edges);
        used = 0;
        for place = find(~kept)'
            if place > used
                [values(place), kept(place), used] = ...
                    at_the_rim(values(place), layer(place), edges, later, place);
                kept(place + 1:min(used, end)) = false;
            end
        end
        draws(filled + (1:nnz(kept))) = values(kept);
        filled = filled + nnz(kept);
    end
end

function [x, uniforms, easy] = from_its_block(edges)
    persistent words block
    state = builtin('rand', 'twister');
    if isempty(words) || any(words ~= state(1:624))
        words = state(1:624);
        [first, second] = tempered(uint32(words));
        block.uniforms = (floor(first / 32) * 2^26 + floor(second / 64)) / 2^53;
        [block.values, block.kept, block.layer] = candidates(first, second, edges);
        block.easy = block.values .* block.kept;
    end
    uniforms = block.uniforms;
    easy = block.easy;
    place = (625 - state(625)) / 2;
    x = block.values(place);
    if ~block.kept(place)
        [x, is_kept] = at_the_rim(x, block.layer(place), edges, [], 0);
        if ~is_kept
            x = matsmo_randn();
        end
    end
end

function [values, kept, layer] = candidates(first, second, edges)
    layer = floor(second / 2^24) + 1;
    values = ((floor(first / 8) * 2^24 + mod(second, 2^24)) * 2^-52 - 1) .* edges(layer + 1);
    kept = abs(values) <= edges(layer);
end

function [value, kept, used] = at_the_rim(value, layer, edges, later, used)
    if layer < 256
        x = [edges(layer + 1), edges(layer), value];
        heights = exp(-0.5 * x .* x);
        [u, used] = next_uniform(later, used);
        kept = heights(1) + u * (heights(2) - heights(1)) < heights(3);
        return;
    end
    kept = false;
    while ~kept
        [u, used] = next_uniform(later, used);
        excess = log(u) * 0.273661237329758;
        [u, used] = next_uniform(later, used);
        kept = -2 * log(u) > excess * excess;
    end
    value = sign(value) * (edges(256) - excess);
end

function [u, used] = next_uniform(later, used)
    used = used + 1;
    if used > numel(later)
        u = builtin('rand');
    else
        u = later(used);
    end
end

function [first, second, uniforms] = take_pairs(count)
% A uniform drops bits that are needed here, so its two words are read from the generator's state.
    words = zeros(2 * count, 1, 'uint32');
    uniforms = zeros(count, 1);
    taken = 0;
    while taken < count
        uniforms(taken + 1) = builtin('rand');  % after which the state holds its words
        state = builtin('rand', 'twister');
        start = 623 - state(625);
        more = min(count - taken, (624 - start) / 2);
        words(2 * taken + (1:2 * more)) = state(start + (1:2 * more));
        uniforms(taken + (2:more)) = builtin('rand', more - 1, 1);
        taken = taken + more;
    end
    [first, second] = tempered(words);
end

function [first, second] = tempered(words)
    words = bitxor(words, bitshift(words, -11));
    words = bitxor(words, bitand(bitshift(words, 7), uint32(2636928640)));
    words = bitxor(words, bitand(bitshift(words, 15), uint32(4022730752)));
    words = double(bitxor(words, bitshift(words, -18)));
    first = words(1:2:end);
    second = words(2:2:end);
end
