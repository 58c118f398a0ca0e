% Octave's functions that take a file or a folder, each led into the private copy. The last
% argument of matsmo_on_files is the purpose, which running/files.py and private.py explain.

function varargout = imread(varargin)
% Also: audioinfo audioread imfinfo
    varargout = matsmo_on_files('imread', nargout, varargin, 1, 'read');
end

function varargout = textscan(source, varargin)
% Python reads the text. Of an open file it gets the rest; or for a few records, enough lines.
    if ~isnumeric(source)
        varargout = matsmo_call('textscan', nargout, [{source}, varargin]);
        return;
    elseif source < 0
        error('MATLAB:FileIO:InvalidFid', 'textscan has no open file, since fopen failed. Check its path.');
    end
    [start, room] = deal(ftell(source), merge(nargin > 2 && isnumeric(varargin{2}), 512, Inf));
    do
        fseek(source, start, 'bof');
        room *= 8;
        text = fread(source, [1, room], '*char');
        is_all = numel(text) < room;
        if ~is_all
            text = text(1:max([find(text == "\n", 1, 'last'), 0]));
        end
        varargout = matsmo_call('textscan', 2, [{text}, varargin]);
        used = matsmo_starts(text)(varargout{2} + 1) - 1;
    until is_all || used < numel(text) / 2
    varargout{2} = start + used;
    fseek(source, start + used, 'bof');
    if is_all && used == numel(text)
        fread(source, 1);  % so that feof is true
    end
end

function varargout = importdata(file, varargin)
    if any(regexpi(char(file), '\.(bmp|gif|jpe?g|png|tiff?)$'))
        varargout = {imread(file)};
    else
        varargout = matsmo_call('importdata', nargout, [{file}, varargin]);
    end
end

function varargout = fileread(varargin)
    varargout = matsmo_on_files('fileread', nargout, varargin, 1, 'text');
end

function varargout = isfile(varargin)
% Also: isdir isfolder lstat stat
    varargout = matsmo_on_files('isfile', nargout, varargin, 1, 'find');
end

function varargout = glob(varargin)
% Also: file_in_loadpath ls readdir type what which
    varargout = matsmo_on_files('glob', nargout, varargin, 1, 'list');
end

function varargout = cd(varargin)
% Also: chdir rmpath
    varargout = matsmo_on_files('cd', nargout, varargin, 1, 'folder');
end

function varargout = audiowrite(varargin)
% Also: doc_cache_create mkfifo mkstemp octave_core_file_name profexport savepath
    varargout = matsmo_on_files('audiowrite', nargout, varargin, 1, 'write');
end

function varargout = imwrite(varargin)
    position = find(cellfun('isclass', varargin, 'char'), 1);  % it may follow a colour map
    varargout = matsmo_on_files('imwrite', nargout, varargin, position, 'write');
end

function varargout = urlwrite(varargin)
    varargout = matsmo_on_files('urlwrite', nargout, varargin, 2, 'write');
end

function varargout = history(varargin)
% Also: history_file
    varargout = matsmo_on_files('history', nargout, varargin, 1:nargin, 'any');
end

function varargout = gzip(varargin)
% Any argument may be read or written, by another program.
% Also: bunzip2 bzip2 gunzip link symlink tar unpack untar unzip zip
    varargout = matsmo_on_files('gzip', nargout, varargin, 1:nargin, 'any');
end

function varargout = system(varargin)
% Also: popen popen2
    varargout = matsmo_on_files('system', nargout, varargin, 1, 'shell');
end

function varargout = fopen(varargin)
    purpose = 'read';
    if nargin > 1 && any(lower(varargin{2}) == 'w')
        purpose = 'write';
    elseif nargin > 1 && any(lower(varargin{2}) == 'a' | varargin{2} == '+')
        purpose = 'update';
    elseif ischar(varargin{1}) && ~isempty(regexpi(varargin{1}, '\.(txt|csv|tsv|data)$', 'once'))
        purpose = 'text';
    end
    if nargin == 1 && strcmp(varargin{1}, 'all')
        varargout = {builtin('fopen', 'all')};
    else
        varargout = matsmo_on_files('fopen', nargout, varargin, 1, purpose);
    end
end

function diary(varargin)
    is_file = nargin > 0 && ~any(strcmp(varargin{1}, {'on', 'off'}));
    matsmo_on_files('diary', 0, varargin, find(is_file), 'update');
end

function varargout = dir(varargin)
% Python does these, in running/folders.py.
% Also: copyfile delete genpath mkdir movefile rename rmdir unlink
    varargout = matsmo_on_folders('dir', nargout, varargin);
end

function varargout = addpath(varargin)
    if matsmo_is_octaves('')  % a package goes last, so that it changes no function's meaning
        builtin('addpath', varargin{~strncmp(varargin, '-', 1)}, '-end');
        return;
    end
    is_folder = cellfun(@(given) ischar(given) && ~strncmp(given, '-', 1), varargin);
    folders = matsmo_call('matsmo.addpath', 1, varargin(is_folder)){1};
    varargout(1:nargout) = {path()};
    if ~isempty(folders)
        builtin('addpath', folders{:}, varargin{~is_folder});
    end
end

function run(script)
% Runs a script in its own folder.
    file = matsmo_file(regexprep(script, '(\.m|\.mlx)?$', '.m', 'once', 'emptymatch'), 'script');
    before = pwd();
    builtin('cd', fileparts(file));
    back = onCleanup(@() builtin('cd', before));
    matsmo_keep('name', file);
    evalin('caller', 'builtin("source", matsmo_keep("name"));');
end

function source(script)
    matsmo_keep('name', matsmo_file(script, 'script'));
    evalin('caller', 'builtin("source", matsmo_keep("name"));');
end

function found = exist(name, kind = 'any')
    found = 0;
    if any(strcmp(kind, {'any', 'var'})) && isvarname(name)
        evalin('caller', ['matsmo_keep("found", builtin("exist", "', name, '", "var"));']);
        found = matsmo_keep('found');
    end
    if found || strcmp(kind, 'var') || strcmp(name, 'OCTAVE_VERSION')  % take MATLAB's branch
        return;
    end
    found = matsmo_exist(name, {kind}{~strcmp(kind, 'any')});
    if ~found && ~any(strcmp(kind, {'builtin', 'class'})) && ~isempty(name)
        found = matsmo_exist(matsmo_file(name, 'find'), strrep(kind, 'any', 'file'));
    elseif found && ~isvarname(name)
        matsmo_file(name, 'find');  % the run depends on it
    end
end

function varargout = matsmo_exist(varargin)
% Where there is no variable to be found.
    varargout = {builtin('exist', varargin{:})};
end

function outputs = matsmo_on_files(name, count, inputs, positions, purpose)
    for k = positions(positions <= numel(inputs))(:)'
        if ~strncmp(inputs{k}, '-', 1) || k == 1 && ~strcmp(purpose, 'any')
            inputs{k} = matsmo_file(inputs{k}, purpose);
        end
    end
    outputs = {};
    [outputs{1:count}] = feval(matsmo_own(name), inputs{:});
end

function outputs = matsmo_on_folders(name, count, inputs)
    if matsmo_is_octaves('')
        outputs = {};
        [outputs{1:count}] = feval(matsmo_own(name), inputs{:});
    else
        outputs = matsmo_call(['matsmo.', name], count, inputs);
        outputs = outputs(1:max(count, any(strcmp(name, {'dir', 'genpath'}))));
    end
end

function name = matsmo_file(name, purpose)
% Where a file of the script's is for this run.
    if iscellstr(name) && ~any(strcmp(purpose, {'shell', 'folder'}))
        name = cellfun(@(one) matsmo_file(one, purpose), name, 'UniformOutput', false);
    elseif ischar(name) && isrow(name) && ~matsmo_is_octaves(name)
        name = matsmo_call('matsmo.locate', 1, {name, purpose}){1};
    end
end

function answer = matsmo_is_octaves(name)
% Whether Octave is using a file for itself, as it does when it loads a package.
    own = [matlabroot(), filesep(), 'share', filesep(), 'octave'];
    answer = strncmp(name, own, numel(own)) || any(strcmp({dbstack().name}, 'pkg'));
end
