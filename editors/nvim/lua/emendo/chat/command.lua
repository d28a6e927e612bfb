--- Runs a slash command on the server, and carries out its effects.
local client = require('emendo.client')
local markdown = require('emendo.chat.markdown')
local sessions = require('emendo.chat.sessions')
local text = require('emendo.text')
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

---@class emendo.Run
---@field text string
---@field selection? emendo.Selection
---@field is_secret? boolean
---@field send fun(message: string, done: fun())
---@field on_turn fun() The command has started a turn, which has the selection.
---@field on_error fun(problem: string) Runs in place of `done`.
---@field done fun()

---@param effect { title: string, options: emendo.PickOption[] }
---@param run emendo.Run
local function pick(effect, run)
  ui.select(effect.options, effect.title, function(option)
    if option then
      require('emendo.chat').command(option.command, { selection = run.selection })
    end
  end)
end

---@param effect { prompt: string, value: string, command: string, secret: boolean }
---@param run emendo.Run
local function ask(effect, run)
  local prompt = text.printable(effect.prompt)
  prompt = prompt .. ((prompt:find('[?:]$') or vim.endswith(prompt, '？')) and ' ' or tr(': ', '：'))
  ---@param answer string?
  local function go_on(answer)
    if answer then
      local options = { selection = run.selection, secret = effect.secret and answer or nil }
      require('emendo.chat').command(effect.command .. (effect.secret and '' or ' ' .. answer), options)
    end
  end
  if effect.secret then
    go_on(ui.secret(prompt))
  else
    vim.ui.input({ prompt = prompt, default = effect.value }, go_on)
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
  transcript.aside({ style = 'shown', text = shown })
end

---@param effects table[]
---@param run emendo.Run
local function carry_out(effects, run)
  local chat, effect = require('emendo.chat'), table.remove(effects, 1)
  local function go_on()
    carry_out(effects, run)
  end
  if not effect then
    return run.done()
  elseif effect.type == 'open_session' then
    return chat.open_session(effect.sessionId, go_on)
  elseif effect.type == 'send' then
    chat.add_images(effect.images)
    return run.send(effect.text, go_on)
  elseif effect.type == 'show' then
    show(effect.text)
  elseif effect.type == 'set_mode' then
    chat.set_mode(effect.mode)
  elseif effect.type == 'draft' then
    view.open()
    chat.add_images(effect.images)
    view.give_back(effect.text)
  elseif effect.type == 'turn' then
    view.open()
    run.on_turn()
    chat.follow(sessions.current or effect.sessionId)
  elseif effect.type == 'open_file' and vim.endswith(effect.uri, '.svg') then
    -- A buffer would show the picture's source. The chat has its path, for where nothing can open it.
    vim.ui.open(vim.uri_to_fname(effect.uri))
  elseif effect.type == 'open_file' then
    take_focus(function()
      view.show_file(effect.uri)
    end)
  elseif effect.type == 'show_step' then
    local filter = { sessionId = sessions.current, stepId = effect.stepId }
    take_focus(function()
      require('emendo.diff').unified(filter)
    end)
  elseif effect.type == 'pick' or effect.type == 'ask' then
    take_focus(function()
      (effect.type == 'pick' and pick or ask)(effect, run)
    end)
  end
  go_on()
end

---@param run emendo.Run
---@param mode string
function M.run(run, mode)
  local params = { text = run.text, sessionId = sessions.current, selection = run.selection, mode = mode }
  client.request('emendo/command', params, function(answer)
    carry_out(answer.effects, run)
  end, run.on_error, run.is_secret)
end

return M
