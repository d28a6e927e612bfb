--- Runs a slash command on the server, and carries out its effects.
local api = vim.api
local client = require('emendo.client')
local markdown = require('emendo.chat.markdown')
local sessions = require('emendo.chat.sessions')
local tr = require('emendo.locale').tr
local transcript = require('emendo.chat.transcript')
local ui = require('emendo.ui')
local view = require('emendo.chat.view')

local M = {}

--- A Chinese input method gives one of the last two for the slash key.
local SLASHES = { '/', '／', '、' }

---@param input string
---@return boolean
function M.is_command(input)
  return vim.list_contains(SLASHES, vim.fn.matchstr(input, [[^\_s*\zs.]]))
end

--- An answer can be slow to come, and must not take the keys of someone who has gone back to their code.
---@param action fun()
local function take_focus(action)
  local function act()
    transcript.flush()
    vim.cmd.redraw()
    action()
  end
  -- Later, so that a menu that blocks holds up neither the other effects nor the outbox.
  vim.schedule(function()
    if view.has_focus() then
      act()
    else
      ui.after_typing(act)
    end
  end)
end

---@param effect { title: string, options: emendo.PickOption[] }
local function pick(effect)
  ui.select(effect.options, effect.title, function(option)
    if option then
      require('emendo.chat').command(option.command)
    end
  end)
end

---@param effect { prompt: string, value: string, command: string }
local function ask(effect)
  vim.ui.input({ prompt = effect.prompt .. tr(': ', '：'), default = effect.value }, function(answer)
    if answer and answer:find('%S') then
      require('emendo.chat').command(effect.command .. ' ' .. answer)
    end
  end)
end

---@param uri string
local function open_file(uri)
  local buf, win = vim.uri_to_bufnr(uri), view.code_window()
  vim.cmd.stopinsert()
  vim.bo[buf].buflisted = true
  if win and not vim.wo[win].winfixbuf then
    api.nvim_set_current_win(win)
    vim.cmd.buffer({ buf, mods = { hide = true } })
  else
    api.nvim_open_win(buf, true, { split = 'left', win = -1 })
  end
end

--- A line is not worth opening the chat for.
---@param shown string
local function show(shown)
  if view.is_open() or shown:find('\n') then
    view.open()
  else
    ui.notify(markdown.unescaped(shown))
  end
  transcript.aside('shown', markdown.fit_tables(shown, view.width()))
end

---@param effects table[]
---@param send fun(message: string, done: fun())
---@param done fun()
local function carry_out(effects, send, done)
  local chat, effect = require('emendo.chat'), table.remove(effects, 1)
  local function go_on()
    carry_out(effects, send, done)
  end
  if not effect then
    return done()
  elseif effect.type == 'open_session' then
    return chat.open_session(effect.sessionId ~= vim.NIL and effect.sessionId or nil, go_on)
  elseif effect.type == 'send' then
    return send(effect.text, go_on)
  elseif effect.type == 'show' then
    show(effect.text)
  elseif effect.type == 'set_mode' then
    chat.set_mode(effect.mode)
  elseif effect.type == 'draft' then
    view.open()
    view.give_back(effect.text)
  elseif effect.type == 'turn' then
    view.open()
    chat.follow(effect.sessionId)
  elseif effect.type == 'open_file' then
    take_focus(function()
      open_file(effect.uri)
    end)
  elseif effect.type == 'pick' or effect.type == 'ask' then
    take_focus(function()
      (effect.type == 'pick' and pick or ask)(effect)
    end)
  end
  go_on()
end

---@param input string
---@param send fun(message: string, done: fun())
---@param done fun()
---@param on_error fun(problem: string) Runs in place of `done`.
function M.run(input, send, done, on_error)
  client.request('emendo/command', { text = input, sessionId = sessions.current }, function(answer)
    carry_out(answer.effects, send, done)
  end, on_error)
end

return M
