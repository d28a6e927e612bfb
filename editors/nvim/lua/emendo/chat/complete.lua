--- Offers the server's completions in the prompt, as the user types.
local api = vim.api
local client = require('emendo.client')
local command = require('emendo.chat.command')
local sessions = require('emendo.chat.sessions')
local text = require('emendo.text')

local M = {}

--- What the latest request was for.
local asked = ''

---@return string
local function before_cursor()
  return table.concat(api.nvim_buf_get_text(0, 0, 0, vim.fn.line('.') - 1, vim.fn.col('.') - 1, {}), '\n')
end

---@return boolean
function M.has_selection()
  return vim.fn.pumvisible() == 1 and vim.fn.complete_info({ 'selected' }).selected ~= -1
end

---@param completions emendo.Completions
local function offer(completions)
  local items = vim.tbl_map(function(item)
    -- With `equal`, Neovim keeps the server's matches, which need not start with what was typed.
    return { word = item.insert, abbr = text.printable(item.label), menu = text.printable(item.detail), equal = 1 }
  end, completions.items)
  if #items > 0 and items[1].word == completions.replaces then
    items = {}
  end
  if #items > 0 or vim.fn.pumvisible() == 1 then
    vim.fn.complete(vim.fn.col('.') - #completions.replaces, items)
  end
end

---@param buf integer
local function on_change(buf)
  local typed = before_cursor()
  if typed == asked or M.has_selection() then
    return
  end
  asked = typed
  local line = typed:sub(#typed - vim.fn.col('.') + 2)
  if not (command.is_command(typed) or line:find('@') or line:find('＠')) then
    return
  end
  client.request('emendo/complete', { text = typed, sessionId = sessions.current }, function(completions)
    local is_typing = api.nvim_get_current_buf() == buf and vim.fn.mode() == 'i'
    if is_typing and before_cursor() == typed and not M.has_selection() then
      offer(completions)
    end
  end, function() end)
end

---@param buf integer
function M.attach(buf)
  -- Nothing is inserted unasked, so Enter still sends what was typed.
  vim.bo[buf].completeopt = 'menuone,noselect'
  api.nvim_create_autocmd({ 'TextChangedI', 'TextChangedP' }, {
    buffer = buf,
    callback = function()
      on_change(buf)
    end,
  })
end

--- The same text may be typed again.
function M.reset()
  asked = ''
end

--- For the command line, which has to wait.
---@param typed string
---@param patience integer In milliseconds.
---@return string[]
function M.words(typed, patience)
  local items
  client.request('emendo/complete', { text = typed, sessionId = sessions.current }, function(completions)
    items = completions.items
  end, function()
    items = {}
  end)
  vim.wait(patience, function()
    return items ~= nil
  end, 5)
  return vim.tbl_map(function(item)
    return item.insert
  end, items or {})
end

return M
