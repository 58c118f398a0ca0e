function value = matsmo_log(site, value)
% Log the value of an assignment or a condition, and hand back the one to go on from.
% A steered run goes on from the port's value, if matsmo_steer finds one. A replay of that run
% takes the same values and makes the same choices, so that jitter cannot lead it elsewhere.
% Site 0 starts a run, and site -1 returns its log.
    persistent step capacity room sites values taken how first steered replaying largest cost models
    if site > 0
        if room <= 0
            return;
        end
        step += 1;
        room -= cost;
        if step > capacity  % which is doubled, as Octave copies an array each time that it grows
            capacity = 2 * step;
            [sites(capacity), how(capacity), values{capacity}, taken{capacity}] = deal(0, 0, [], []);
        end
        sites(step) = site;
        count = numel(value);
        is_logged = count <= largest && (isnumeric(value) || islogical(value));
        if is_logged
            values{step} = value;
            room -= count;
        elseif ~isempty(intercepts = intercepts_of(value))
            % A solver stops early, so jitter would move its model far. But a model that the port
            % has in every bit is a choice that both made.
            if replaying && step <= numel(models) && ~isempty(models{step})
                value = ifelse(site == first.sites(step), models{step}, value);
                intercepts = intercepts_of(value);
            elseif ~replaying && any(steered) && matsmo_steer(-1, intercepts)
                models{step} = value;
            end
            values{step} = intercepts;
        end
        if replaying
            if step > first.steps || site ~= first.sites(step)
                [step, room] = deal(step - 1, 0);
            elseif how(step) == 1
                value = taken{step};
            elseif how(step) == 2  % the port may have had a neighbour of this
                value = matsmo_jitter(taken{step});
            elseif how(step) == 3
                value = taken{step} + (matsmo_jitter(0.1) - 0.1);
            elseif is_logged && count == 1 && first.fraction(step)
                return;
            elseif is_logged
                before = first.values{step};
                if ~size_equal(value, before) || first.whole(step) && any(abs(value - before)(:) >= 0.5)
                    value = before;
                end
            end
        elseif steered(site) && is_logged && count
            [value, found] = matsmo_steer(site, value, step);
            if found > 0
                how(step) = found;
                taken{step} = value;
            elseif found
                steered(site) = false;
            end
        end
    elseif site == 0
        mlock();
        [step, room, largest, cost] = deal(0, value.room, value.largest, value.cost);
        replaying = isfield(value, 'whole');
        if replaying
            [first.whole, first.fraction] = deal(value.whole, value.fraction);
            [sites, values] = deal(zeros(1, first.steps + 1), cell(1, first.steps + 1));
            [capacity, how(end + 1)] = deal(Inf, 0);
        else
            [capacity, sites, how, values, taken] = deal(1, 0, 0, {[]}, {[]});
            [steered, models] = deal(value.steered, {});
        end
        value = [];
    else
        value = flattened(values(1:step));
        [value.place, value.complete, room] = deal(sites(1:step), room > 0, 0);
        if ~replaying
            first = struct('steps', step, 'sites', sites(1:step), 'values', {values(1:step)});
            value.how = how(1:step);
            value.taken = flattened(taken(how(1:step) > 0)).numbers;
        end
    end
end

function intercepts = intercepts_of(value)
% They stand for a model in the log, since all that went into it changes them.
    intercepts = [];
    if isstruct(value) && isscalar(value) && all(isfield(value, {'rho', 'sv_coef'}))
        intercepts = value.rho;
    elseif isstruct(value) && isscalar(value) && all(isfield(value, {'Bias', 'Alpha'}))
        intercepts = value.Bias;
    elseif isobject(value) && builtin('isa', value, 'matsmo_model')
        intercepts = matsmo_call('matsmo.intercepts', 1, {value}){1};
    end
end

function log = flattened(values)
    log.size = cellfun('prodofsize', values);
    log.rows = cellfun('size', values, 1);
    log.is_complex = ~cellfun('isreal', values);
    lengths = log.size .* (1 + log.is_complex);
    last = cumsum(lengths);
    log.numbers = zeros(sum(lengths), 1);
    arrays = lengths > 0;
    for kind = {'double', 'logical'}  % most steps hold one number, and those go all at once
        scalars = lengths == 1 & cellfun('isclass', values, kind{1});
        log.numbers(last(scalars)) = full([values{scalars}]);
        arrays &= ~scalars;
    end
    for step = find(arrays)(:)'
        x = double(values{step}(:));
        if log.is_complex(step)
            x = [real(x); imag(x)];
        end
        log.numbers(last(step) - lengths(step) + 1:last(step)) = x;
    end
end
