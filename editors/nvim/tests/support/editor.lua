-- A second Neovim, with the plugin and the real server, that is typed into as a user would.
local expect = require('support.expect')
local model = require('support.model')

local Editor = {}
Editor.__index = Editor

function Editor.new(plugin)
  local scratch = vim.fn.tempname()
  vim.fn.mkdir(scratch .. '/project', 'p')
  scratch = vim.uv.fs_realpath(scratch)
  local editor = setmetatable({ plugin = plugin, scratch = scratch, root = scratch .. '/project', turns = 0 }, Editor)
  -- No test may find a model server that happens to run on the machine.
  editor:write('../home/config.toml', '[local]\nservers = []\n')
  return editor
end

function Editor:write(name, content)
  local path = vim.fs.joinpath(self.root, name)
  vim.fn.mkdir(vim.fs.dirname(path), 'p')
  local file = assert(io.open(path, 'wb'))
  file:write(content)
  file:close()
end

function Editor:disk(name)
  local file = io.open(vim.fs.joinpath(self.root, name), 'rb')
  local content = file and file:read('*a')
  return file and file:close() and content
end

-- Writes a file if there is content for it, and opens Neovim on it.
function Editor:start(name, content, options)
  if content then
    self:write(name, content)
  end
  options = vim.tbl_extend('keep', options or {}, { cmd = { (assert(vim.env.EMENDO_BIN, 'Set EMENDO_BIN.')), 'lsp' } })
  local command = { vim.v.progpath, '--clean', '--embed', '--headless', '-n' }
  vim.list_extend(
    command,
    { '--cmd', 'luafile ' .. vim.fn.fnameescape(self.plugin .. '/tests/support/init.lua'), name }
  )
  self.job = vim.fn.jobstart(command, {
    rpc = true,
    cwd = self.root,
    env = {
      PLUGIN_FOLDER = self.plugin,
      PLUGIN_OPTIONS = vim.json.encode(options),
      EMENDO_HOME = self.scratch .. '/home',
      EMENDO_MODEL = 'compatible/m',
      EMENDO_BASE_URL = model.url,
      -- Keeps the tests away from a Linux desktop's keychain.
      DBUS_SESSION_BUS_ADDRESS = 'unix:path=' .. self.scratch .. '/no-bus',
      LC_ALL = 'C.UTF-8',
      XDG_STATE_HOME = self.scratch .. '/state',
    },
  })
  expect.soon(function()
    expect.equal(self:lua('return vim.v.vim_did_enter'), 1)
  end)
end

function Editor:close()
  if self.job then
    vim.fn.jobstop(self.job)
    vim.fn.jobwait({ self.job })
  end
  vim.fn.delete(self.scratch, 'rf')
end

function Editor:lua(code, ...)
  expect.soon(function()
    assert(not vim.rpcrequest(self.job, 'nvim_get_mode').blocking, 'Neovim is waiting at a prompt')
  end)
  return vim.rpcrequest(self.job, 'nvim_exec_lua', code, { ... })
end

function Editor:command(line)
  self:lua('vim.cmd(...)', line)
end

function Editor:type(keys)
  vim.rpcrequest(self.job, 'nvim_input', keys)
  self:lua('')
end

-- Calls a function of support/init.lua, once all that has happened so far is drawn.
function Editor:probe(name, ...)
  local due = self:lua('return require("probe").frames().due')
  expect.soon(function()
    assert(self:lua('return require("probe").frames().drawn') >= due, 'a frame is still to be drawn')
  end)
  return self:lua(('return require("probe").%s(...)'):format(name), ...)
end

function Editor:text(name)
  return self:probe('text', name)
end

function Editor:screen()
  return self:probe('screen')
end

function Editor:transcript()
  return self:text('emendo://transcript')
end

-- Waits until the probe `name` gives `expected`.
function Editor:await(name, expected, ...)
  local arguments = { ... }
  expect.soon(function()
    expect.equal(self:probe(name, unpack(arguments)), expected)
  end)
end

function Editor:await_part(name, part, ...)
  local arguments = { ... }
  expect.soon(function()
    expect.contains(self:probe(name, unpack(arguments)), part)
  end)
end

function Editor:await_chat(part)
  self:await_part('text', part, 'emendo://transcript')
end

-- Answers a permission request with the first choice that holds `part`.
function Editor:answer(part)
  local number
  expect.soon(function()
    number = self:transcript():match('┃ %[(%d)%] [^\n]*' .. vim.pesc(part) .. '.*Press a number')
    assert(number, part)
  end)
  self:type(':Emendo answer<CR>G' .. number)
end

function Editor:choose(part)
  self:await_part('menu', part)
  self:probe('choose', part)
end

function Editor:await_disk(name, content)
  expect.soon(function()
    expect.equal(self:disk(name), content)
  end)
end

-- Waits until one more turn has ended.
function Editor:await_turn()
  self.turns = self.turns + 1
  self:await('ended_turns', self.turns)
end

-- A whole chat turn, in which the model makes these calls and then stops.
function Editor:turn(...)
  model.script({ ... }, { { text = 'Done.' } })
  self:command('Emendo chat Go on')
  self:await_turn()
end

function Editor:expect_no_errors()
  expect.equal(self:lua('return vim.v.errmsg'), '')
  expect.lacks(self:lua('return vim.fn.execute("messages")'), 'stack traceback')
end

function Editor:describe()
  vim.rpcrequest(self.job, 'nvim_input', '<C-\\><C-n>')
  return table.concat({ self:screen(), self:probe('notified'), self:lua('return vim.fn.execute("messages")') }, '\n')
end

return Editor
