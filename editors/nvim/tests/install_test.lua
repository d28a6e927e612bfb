-- The ways to install that the manual gives.
local expect = require('support.expect')
local model = require('support.model')

local T = {}

local function run(command, options)
  local result = vim.system(command, options):wait()
  assert(result.code == 0, result.stderr)
end

-- Starts a Neovim that has the plugin only if `init` or its data folder provides it, and uses it.
local function use(e, init)
  e:write('../config/nvim/init.lua', init)
  e.is_installed = true
  e:start('a.txt', 'one\n')
  e:await('is_attached', true)
  e:turn(model.edit('a.txt', 'one', 'two'))
  e:await('drawn', '[-one] +two')
  for topic, file in pairs({ ['emendo'] = 'emendo.txt:', ['emendo@cn'] = 'emendo.cnx:' }) do
    e:command('help ' .. topic)
    expect.contains(e:probe('place'), file)
  end
end

T['emendo setup nvim writes a plugin that works'] = function(e)
  local command, env = e:prepare('a.txt')
  env.PATH = vim.fs.dirname(command[1]) .. (vim.fn.has('win32') == 1 and ';' or ':') .. vim.env.PATH
  run({ vim.env.EMENDO_BIN, 'setup', 'nvim' }, { env = env })
  use(e, '')
end

-- `cargo xtask dist --check` names it, and puts the program of the same release on PATH.
if vim.env.EMENDO_NVIM_ARCHIVE then
  T["the release's archive asks, edits, reviews and undoes"] = function(e)
    local packages = e.scratch .. '/data/nvim/site/pack/emendo/start'
    vim.fn.mkdir(packages, 'p')
    run({ 'tar', '-xf', vim.env.EMENDO_NVIM_ARCHIVE, '-C', packages })
    use(e, 'vim.g.emendo = nil')
    expect.contains(e:lua('return debug.getinfo(require("emendo.client").root).source'), packages)
    e:await_disk('a.txt', 'two\n')
    e:command('helpclose')
    e:command('1Emendo undo')
    e:await_disk('a.txt', 'one\n')
    expect.lacks(e:probe('notified'), 'version')
  end
end

-- Plugin managers index only the help at a repository's root, so the tags are committed.
T['the help tags are up to date'] = function(e)
  for _, name in ipairs({ 'emendo.txt', 'emendo.cnx' }) do
    e:write(name, vim.fn.readblob(e.plugin .. '/doc/' .. name))
  end
  e:start('a.txt')
  e:command('helptags .')
  -- Versions differ on whether a line names the encoding.
  local function tags(file)
    return vim.fn.filter(vim.fn.readfile(file), 'v:val !~ "^!_TAG"')
  end
  for _, name in ipairs({ 'tags', 'tags-cn' }) do
    local is_same = vim.deep_equal(tags(e.root .. '/' .. name), tags(e.plugin .. '/doc/' .. name))
    assert(is_same, 'Run :helptags editors/nvim/doc')
  end
end

-- The manual's snippet that starts with `start`, with the address of a repository that holds the plugin.
local function snippet(e, start)
  local origin = e.scratch .. '/origin'
  local repository = vim.fs.dirname(vim.fs.dirname(e.plugin))
  local git = { 'git', '-c', 'user.name=t', '-c', 'user.email=t@example.com', '-c', 'commit.gpgsign=false' }
  local function in_origin(...)
    run(vim.list_extend(vim.list_slice(git), { '-C', origin, ... }))
  end
  vim.fn.mkdir(origin)
  in_origin('init')
  in_origin('--work-tree', repository, 'add', 'editors/nvim')
  in_origin('commit', '-m', 'The plugin')
  local manual = table.concat(vim.fn.readfile(repository .. '/docs/neovim.md'), '\n')
  local found = manual:match('```lua\n(' .. vim.pesc(start) .. '.-)```')
  return vim.fn.substitute(found, 'URL', vim.uri_from_fname(origin), '')
end

if vim.fn.has('nvim-0.12') == 1 then
  T["the manual's snippet for vim.pack installs it from a git address"] = function(e)
    use(e, (snippet(e, 'vim.pack.add'):gsub('load =', 'confirm = false, %0')))
  end
end

-- The rest need clones of other plugins.
local PLUGINS = vim.env.EMENDO_TEST_PLUGINS
if not PLUGINS then
  return T
end

T["the manual's spec for lazy.nvim installs it from a git address"] = function(e)
  local init = 'vim.opt.rtp:prepend(%q) require("lazy").setup({ %s }, { rocks = { enabled = false } })'
  use(e, init:format(PLUGINS .. '/lazy.nvim', snippet(e, '{\n  url')))
end

for name, setup in pairs({
  ['blink.cmp'] = 'require("blink.cmp").setup({ fuzzy = { implementation = "lua" } })',
  ['nvim-cmp'] = 'require("cmp").setup({ mapping = require("cmp").mapping.preset.insert() })',
}) do
  T[name .. ' completes commands and mentions, with nothing set up for it'] = function(e)
    e:write('笔记/two.txt', 'the second note\n')
    e:start_in_terminal('a.txt', 'one\n')
    e:lua('vim.opt.rtp:append(...) vim.cmd("runtime! plugin/*cmp.lua") ' .. setup, PLUGINS .. '/' .. name)
    e:await('is_attached', true)
    e:press(':Emendo', 'Enter')
    e:await_pane('-- INSERT --')
    for _, step in ipairs({ { '/as', 'Ask mode: read', '/ask' }, { ' 看 @tw', 'two.txt', '/ask 看 @笔记/two.txt' } }) do
      e:press('-l', step[1])
      e:await_pane(step[2])
      expect.equal(e:probe('offered'), '')
      e:press(unpack(name == 'nvim-cmp' and { 'C-n', 'C-y' } or { 'C-y' }))
      e:await_part('text', step[3])
    end
    e:press('Enter')
    e:await_turn()
    expect.contains(model.heard(), 'the second note')
  end
end

return T
