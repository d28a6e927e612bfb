--- Takes the conversation back to an earlier message, and forward again.
local api = vim.api
local chat = require('emendo.chat')
local client = require('emendo.client')
local review = require('emendo.review')
local text = require('emendo.text')
local ui = require('emendo.ui')
local view = require('emendo.chat.view')

local M = {}

---@param preview { message: string, files: emendo.FileChanges[] }
---@return integer win
local function show(preview)
  local lines = text.lines(preview.message)
  -- Every name comes first, since the diffs may not all fit.
  for _, file in ipairs(#preview.files > 1 and preview.files or {}) do
    table.insert(lines, '  ' .. text.printable(file.path))
  end
  for _, file in ipairs(preview.files) do
    vim.list_extend(lines, { '', '--- ' .. text.printable(file.path) })
    vim.list_extend(lines, text.lines(file.diff or ''))
  end
  local buf = api.nvim_create_buf(false, true)
  api.nvim_buf_set_lines(buf, 0, -1, true, lines)
  vim.bo[buf].bufhidden = 'wipe'
  vim.bo[buf].filetype = 'diff'
  local width = math.min(100, vim.o.columns - 4)
  local height = math.max(1, math.min(#lines, vim.o.lines - 10))
  return api.nvim_open_win(buf, false, {
    relative = 'editor',
    row = 0,
    col = (vim.o.columns - width) / 2 - 1,
    width = width,
    height = height,
    style = 'minimal',
    border = 'rounded',
    title = ' Rewind ',
    footer = #lines > height and (' %d more lines '):format(#lines - height) or nil,
    zindex = 40,
  })
end

---@param session string
---@param turn emendo.PastTurn
local function confirm(session, turn)
  ---@param options table
  ---@param on_result fun(result: any)
  local function rewind(options, on_result)
    client.request(
      'emendo/rewind',
      vim.tbl_extend('error', options, { sessionId = session, turnId = turn.turnId }),
      on_result
    )
  end
  rewind({ files = true, preview = true }, function(preview)
    local choices = { 'The conversation only', #preview.files > 0 and 'The conversation and the files' or nil }
    local win = show(preview)
    vim.cmd.redraw()
    vim.ui.select(choices, { prompt = 'Rewind:' }, function(_, number)
      if api.nvim_win_is_valid(win) then
        api.nvim_win_close(win, true)
      end
      if number then
        rewind({ files = number == 2 }, function(result)
          view.open()
          view.give_back(result.text)
          chat.refresh()
          review.report(result)
        end)
      end
    end)
  end)
end

function M.pick()
  local session = chat.session()
  if not session then
    return ui.notify('There is no conversation to rewind.')
  end
  client.request('emendo/history', { sessionId = session }, function(history)
    if #history.turns == 0 then
      return ui.notify('The conversation is at its start.')
    end
    vim.ui.select(vim.iter(history.turns):rev():totable(), {
      prompt = 'Rewind to before:',
      format_item = function(turn)
        return vim.fn.strcharpart(text.printable(turn.text), 0, 70)
      end,
    }, function(turn)
      if turn then
        confirm(session, turn)
      end
    end)
  end)
end

function M.redo()
  client.request('emendo/redo', {}, function(result)
    chat.refresh()
    review.report(result)
  end)
end

return M
