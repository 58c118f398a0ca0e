function [copy_name, names, contents] = traced_copy(name, folder)
% Copy a solver, and the files beside it that it calls, with a call of matsmo_probe inserted.
% copy_name is empty if there was no place for one. names and contents list the files read.
    mkdir(folder);
    mkdir([folder filesep 'private']);
    paths = {which(name)};
    home = fileparts(paths{1});
    [~, suffix] = fileparts(folder);
    copy_name = ['traced_' regexprep(suffix, '\W', '_')];  % a new name, so none is cached
    names = {name};
    contents = {};
    probed = false;
    while numel(contents) < numel(names)
        index = numel(contents) + 1;
        contents{index} = read_bytes(paths{index}); %#ok<AGROW>
        code = plain_code(contents{index});
        for helper = setdiff(called_names(code), names)
            found = locate(home, helper{1});
            if ~isempty(found)
                names{end + 1} = helper{1}; %#ok<AGROW>
                paths{end + 1} = found; %#ok<AGROW>
            end
        end
        [code, inserted] = with_probe(code);
        probed = probed || inserted;
        if index == 1
            code = regexprep(code, ['(function[^(]*=\s*)' name], ['$1' copy_name], 'once');
            target = [folder filesep copy_name '.m'];
        else  % private functions come before those in the current folder
            target = [folder filesep 'private' filesep names{index} '.m'];
        end
        handle = fopen(target, 'w');
        fwrite(handle, code);
        fclose(handle);
    end
    if ~probed
        copy_name = '';
    end
end

function [code, inserted] = with_probe(code)
% The line that saves the old alpha runs once a step, after the partner is chosen.
    [start, line] = regexp(code, '(?<=\n)[ \t]*\w+\s*=\s*(\w+\.)?alphas\s*\(\s*[kj]\s*\)\s*[;\n]', ...
        'start', 'match', 'once');
    inserted = ~isempty(start);
    if inserted
        owner = regexp(line, '\w+\.(?=alphas)', 'match', 'once');
        errors = 'ek, ej';
        if ~isempty(regexp(code, '\WEi\W', 'once'))
            errors = 'Ei, Ej';
        end
        probe = sprintf('matsmo_probe(k, j, %s, %sb, %salphas);', errors, owner, owner);
        code = [code(1:start - 1), probe, code(start:end)];
    end
end

function code = plain_code(bytes)
% Comments may be in any encoding, which regexp would refuse; whole-line ones are emptied.
    bytes(bytes > 127) = 32;
    code = regexprep(char(bytes), '\r\n?', '\n');
    code = regexprep(code, '(?m)^[ \t]*%[^{}\n][^\n]*', '%');
end

function names = called_names(code)
    words = regexp(regexprep(code, '%[^\n]*', ''), '(?<![\w.])[A-Za-z]\w*', 'match');
    defined = regexp(code, '(?m)^\s*function[^(\n]*?(\w+)\s*\(', 'tokens');
    names = setdiff(words, [{}, defined{:}]);
    names = names(:)';
end

function found = locate(home, name)
    found = '';
    for folder = {home, [home filesep 'private']}
        if isfile([folder{1} filesep name '.m'])
            found = [folder{1} filesep name '.m'];
        end
    end
end

function bytes = read_bytes(file)
    handle = fopen(file, 'r');
    bytes = fread(handle, [1, Inf], '*uint8');
    fclose(handle);
end
