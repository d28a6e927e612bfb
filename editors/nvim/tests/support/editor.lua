-- A second Neovim, with the plugin and the real server, that is typed into as a user would.
local expect = require('support.expect')
local model = require('support.model')

local Editor = {}
Editor.__index = Editor

function Editor.new(plugin)
  local scratch = vim.fn.tempname()
  vim.fn.mkdir(scratch .. '/project', 'p')
  scratch = vim.uv.fs_realpath(scratch)
  return setmetatable({ plugin = plugin, scratch = scratch, root = scratch .. '/project', turns = 0 }, Editor)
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

-- Calls a function of support/init.lua.
function Editor:probe(name, ...)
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
  local number, label
  expect.soon(function()
    -- The last request stays in the buffer for a frame after it is answered.
    assert(self:probe('drawings') ~= self.answered_at, 'the chat has not been drawn since the last answer')
    number, label = self:transcript():match('┃ %[(%d)%] ([^\n]*' .. vim.pesc(part) .. '[^\n]*).*Press a number')
    assert(number, part)
  end)
  -- A choice that asks for words leaves the request open.
  self.answered_at = not vim.endswith(label, '…') and self:probe('drawings')
  self:type(':Emendo answer<CR>G' .. number)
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
