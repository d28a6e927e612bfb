--- The subcommands of `:Emendo`.
local api = vim.api
local Target = require('emendo.target')
local chat = require('emendo.chat')
local review = require('emendo.review')
local ui = require('emendo.ui')
local view = require('emendo.chat.view')
local tr = require('emendo.locale').tr

local M = {}

--- These only run the slash command of the same name. Listed, they complete before the server has started.
local SLASH_COMMANDS = 'sessions resume rename delete fork export import model think test usage compact continue '
  .. 'changes rewind retry redo permissions settings help connect agents tasks review explain fix tests doc commit implement '
  .. 'task document docs mcp plugins tools buttons dictate speak'

---@class emendo.Call
---@field text string What follows the subcommand.
---@field first integer The range's rows, with the last exclusive. Without a range, both are the cursor's.
---@field last integer

---@class emendo.Subcommand
---@field run fun(call: emendo.Call)
---@field choices? string[] The words that it takes.
---@field takes_text? boolean
---@field complete? fun(typed: string): string[]

--- Runs `action` with the server's filter for a scope. In the chat, the cursor is that of the code window.
---@param call emendo.Call
---@param scope string
---@param action fun(filter: table, buf: integer)
local function with_filter(call, scope, action)
  local buf, first, last = api.nvim_get_current_buf(), call.first, call.last
  local win = view.has_focus() and view.review_window()
  if win then
    buf, first, last = api.nvim_win_get_buf(win), api.nvim_win_get_cursor(win)[1] - 1, 0
  end
  local filter, problem = review.filter(scope, buf, first, math.max(last, first + 1))
  if filter then
    action(filter, review.source(buf))
  else
    ui.warn(assert(problem))
  end
end

---@param method string
---@return fun(call: emendo.Call)
local function decide(method)
  return function(call)
    with_filter(call, call.text, function(filter)
      review.decide(method, filter)
    end)
  end
end

---@param call emendo.Call
---@return emendo.Target?
local function range_of(call)
  return call.last > call.first and Target.here(call.first, call.last) or nil
end

---@param input string
---@param call emendo.Call
local function run_slash(input, call)
  local target = range_of(call)
  chat.command(vim.trim(input), { selection = target and target:selection() })
  if target then
    target:release()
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

---@param steer boolean
---@return emendo.Subcommand
local function say(steer)
  return {
    takes_text = true,
    run = function(call)
      chat.open(range_of(call), call.text ~= '' and call.text or nil, steer)
    end,
  }
end

---@param typed string
---@return string[]
local function complete_file(typed)
  return vim.fn.getcompletion(typed, 'file')
end

---@param typed string
---@return string[]
local function server_words(typed)
  return require('emendo.chat.complete').words(typed)
end

---@type table<string, emendo.Subcommand>
local subcommands = {
  chat = say(false),
  steer = say(true),
  image = {
    takes_text = true,
    complete = complete_file,
    run = function(call)
      chat.attach(call.text)
    end,
  },
  edit = {
    takes_text = true,
    run = function(call)
      local target = Target.here(call.first, call.last)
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
        require('emendo.chat.actions').apply()
      else
        decide('emendo/apply')(call)
      end
    end,
  },
  keep = { choices = review.SCOPES, run = decide('emendo/keep') },
  undo = { choices = review.SCOPES, run = decide('emendo/undo') },
  revise = {
    choices = review.SCOPES,
    takes_text = true,
    run = function(call)
      local scope, rest = call.text:match('^(%S*)%s*(.*)')
      local has_scope = vim.list_contains(review.SCOPES, scope)
      with_filter(call, has_scope and scope or 'hunk', function(filter, buf)
        require('emendo.inline').revise(filter, buf, has_scope and rest or call.text)
      end)
    end,
  },
  diff = {
    choices = { 'file', 'turn', 'all' },
    run = function(call)
      with_filter(call, call.text ~= '' and call.text or 'file', function(filter, buf)
        if filter.uri and not require('emendo.document').uri(buf) then
          require('emendo.diff').side_by_side(buf)
        else
          require('emendo.diff').unified(filter)
        end
      end)
    end,
  },
  plan = {
    takes_text = true,
    run = function(call)
      if call.text == '' and require('emendo.chat.sessions').shown().plan then
        require('emendo.chat.actions').plan()
      else
        run_slash('/plan ' .. call.text, call)
      end
    end,
  },
  paste = plain('emendo.chat', 'paste'),
  toggle = plain('emendo.chat', 'toggle'),
  new = plain('emendo.chat', 'new'),
  cancel = plain('emendo.events', 'cancel'),
  answer = plain('emendo.chat.permissions', 'focus'),
  withdraw = plain('emendo.chat', 'withdraw'),
  trust = plain('emendo.access', 'trust'),
  key = plain('emendo.access', 'set_key'),
  next = plain('emendo.review', 'jump', 1),
  prev = plain('emendo.review', 'jump', -1),
  hunks = plain('emendo.review', 'quickfix'),
  restart = plain('emendo.chat', 'restart'),
}

for name in SLASH_COMMANDS:gmatch('%S+') do
  subcommands[name] = {
    takes_text = true,
    run = function(call)
      run_slash(('/%s %s'):format(name, call.text), call)
    end,
    complete = function(typed)
      return server_words(('/%s %s'):format(name, typed))
    end,
  }
end
subcommands.import.complete = complete_file

--- The subcommands, and the other slash commands of a server that is running.
---@param typed string
---@return string[]
local function names(typed)
  local all = vim.tbl_keys(subcommands)
  for _, word in ipairs(require('emendo.client').root() and server_words('/' .. typed) or {}) do
    local name = word:match('^/(%S+)')
    all[#all + 1] = not subcommands[name] and name or nil
  end
  table.sort(all)
  return all
end

---@param command vim.api.keyset.create_user_command.command_args
function M.run(command)
  local name, text = command.args:match('^(%S*)%s*(.-)%s*$')
  local subcommand = subcommands[name == '' and 'chat' or name]
  local first = command.line1 - 1
  local call = { text = text, first = math.max(first, 0), last = command.range > 0 and command.line2 or first }
  if vim.startswith(name, '/') then
    return run_slash(command.args, call)
  elseif not subcommand then
    -- The server has more, and the user's own.
    return run_slash('/' .. command.args, call)
  elseif text ~= '' and not subcommand.takes_text and not vim.list_contains(subcommand.choices or {}, text) then
    local choices = subcommand.choices and table.concat(subcommand.choices, ', ')
    return ui.warn(
      choices and tr('"%s" takes %s.', '“%s”的参数应为 %s。', name, choices)
        or tr('"%s" takes no argument.', '“%s”不接受参数。', name)
    )
  end
  subcommand.run(call)
end

---@param line string The command line up to the cursor.
---@return string[]
function M.complete(line)
  local words = vim.split(line:match('Em%a*%s+(.*)') or '', '%s+')
  if vim.startswith(words[1], '/') then
    return server_words(table.concat(words, ' '))
  elseif #words > 1 and not subcommands[words[1]] then
    return server_words('/' .. table.concat(words, ' '))
  end
  local complete = #words == 2 and vim.tbl_get(subcommands, words[1], 'complete')
  if complete then
    return complete(words[2])
  end
  local choices = #words == 1 and names(words[1]) or #words == 2 and vim.tbl_get(subcommands, words[1], 'choices') or {}
  return vim.tbl_filter(function(choice)
    return vim.startswith(choice, words[#words])
  end, choices)
end

return M
