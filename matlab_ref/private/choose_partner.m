function [j, Ej] = choose_partner(oS, k, Ei)
% The first marked row whose error is furthest from Ei, or -1 if all equal it.
% With no other row marked, a random one.
    candidates = find(oS.marked);
    candidates(candidates == k) = [];
    if isempty(candidates)
        j = k;
        while j == k
            j = randi(numel(oS.label));
        end
        Ej = row_error(oS, j);
        return;
    end
    errors = zeros(size(candidates));
    for place = 1:numel(candidates)
        errors(place) = row_error(oS, candidates(place));
    end
    [distance, place] = max(abs(Ei - errors));
    if distance > 0
        j = candidates(place);
        Ej = errors(place);
    else
        j = -1;
        Ej = 0;
    end
end
