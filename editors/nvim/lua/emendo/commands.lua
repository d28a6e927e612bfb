--- The subcommands of `:Emendo`.
local api = vim.api
local Target = require('emendo.target')
local chat = require('emendo.chat')
local review = require('emendo.review')
local sync = require('emendo.sync')
local ui = require('emendo.ui')
local view = require('emendo.chat.view')

local M = {}

---@class emendo.Call
---@field text string What follows the subcommand.
---@field first integer The range's rows, with the last exclusive. Without a range, both are the cursor's.
---@field last integer

---@class emendo.Subcommand
---@field run fun(call: emendo.Call)
---@field choices? string[] The words that it takes.
---@field takes_text? boolean

---@param call emendo.Call
---@return emendo.Target?
local function target_of(call)
  local buf = api.nvim_get_current_buf()
  if sync.is_file(buf) then
    return Target.new(buf, call.first, call.last)
  end
  ui.warn('This buffer is not a file that can be edited. Give a new buffer a name with :file.')
end

---@param method string
---@return fun(call: emendo.Call)
local function decide(method)
  return function(call)
    local buf, first, last = api.nvim_get_current_buf(), call.first, call.last
    local win = view.has_focus() and view.code_window()
    if win then
      buf, first, last = api.nvim_win_get_buf(win), api.nvim_win_get_cursor(win)[1] - 1, 0
    end
    local filter, problem = review.filter(call.text, buf, first, math.max(last, first + 1))
    if filter then
      review.decide(method, filter)
    else
      ui.warn(assert(problem))
    end
  end
end

---@param module string
---@param name string
---@param ... any
---@return emendo.Subcommand
local function plain(module, name, ...)
  local arguments = { ... }
  return {
    run = function()
      require(module)[name](unpack(arguments))
    end,
  }
end

---@type table<string, emendo.Subcommand>
local subcommands = {
  chat = {
    takes_text = true,
    run = function(call)
      local target = call.last > call.first and target_of(call) or nil
      chat.open(target, call.text ~= '' and call.text or nil)
    end,
  },
  edit = {
    takes_text = true,
    run = function(call)
      local target = target_of(call)
      if target then
        require('emendo.inline').edit(target, call.text)
      end
    end,
  },
  mode = {
    choices = chat.MODES,
    run = function(call)
      chat.set_mode(call.text ~= '' and call.text or nil)
    end,
  },
  apply = {
    choices = review.SCOPES,
    run = function(call)
      if view.has_focus() and call.text == '' then
        chat.apply_block()
      else
        decide('emendo/apply')(call)
      end
    end,
  },
  keep = { choices = review.SCOPES, run = decide('emendo/keep') },
  undo = { choices = review.SCOPES, run = decide('emendo/undo') },
  toggle = plain('emendo.chat', 'toggle'),
  new = plain('emendo.chat', 'new'),
  cancel = plain('emendo.events', 'cancel'),
  answer = plain('emendo.chat.permissions', 'focus'),
  permissions = plain('emendo.access', 'permissions'),
  trust = plain('emendo.access', 'trust'),
  key = plain('emendo.access', 'set_key'),
  next = plain('emendo.review', 'jump', 1),
  prev = plain('emendo.review', 'jump', -1),
  hunks = plain('emendo.review', 'quickfix'),
  rewind = plain('emendo.chat.rewind', 'pick'),
  redo = plain('emendo.chat.rewind', 'redo'),
  restart = plain('emendo.chat', 'restart'),
}

local names = vim.tbl_keys(subcommands)
table.sort(names)

---@param command vim.api.keyset.create_user_command.command_args
function M.run(command)
  local name, text = command.args:match('^(%S*)%s*(.-)%s*$')
  local subcommand = subcommands[name == '' and 'chat' or name]
  if not subcommand then
    return ui.warn(('There is no subcommand "%s". Use one of: %s.'):format(name, table.concat(names, ', ')))
  elseif text ~= '' and not subcommand.takes_text and not vim.list_contains(subcommand.choices or {}, text) then
    return ui.warn(('"%s" takes %s.'):format(name, table.concat(subcommand.choices or { 'no argument' }, ', ')))
  end
  local first = command.line1 - 1
  subcommand.run({ text = text, first = math.max(first, 0), last = command.range > 0 and command.line2 or first })
end

---@param line string The command line up to the cursor.
---@return string[]
function M.complete(line)
  local words = vim.split(line:match('Em%a*%s+(.*)') or '', '%s+')
  local choices = #words == 1 and names or #words == 2 and vim.tbl_get(subcommands, words[1], 'choices') or {}
  return vim.tbl_filter(function(choice)
    return vim.startswith(choice, words[#words])
  end, choices)
end

return M
