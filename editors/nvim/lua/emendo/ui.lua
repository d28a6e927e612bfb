--- Highlights, messages and drawing that the other modules share.
local api = vim.api
local text = require('emendo.text')
local tr = require('emendo.locale').tr

local M = {}

local FRAME_MS = 30
local LABEL_COLUMNS = 50

for group, link in pairs({
  EmendoAdded = 'DiffAdd',
  EmendoAddedSign = 'Added',
  EmendoRemovedSign = 'Removed',
  EmendoConflict = 'DiagnosticWarn',
  EmendoTarget = 'CursorLine',
  EmendoUser = 'Function',
  EmendoMuted = 'Comment',
  EmendoTool = 'DiagnosticHint',
  EmendoTodo = 'DiagnosticInfo',
  EmendoDone = 'DiagnosticOk',
  EmendoPlan = 'DiagnosticInfo',
  EmendoHeading = 'Title',
  EmendoCode = 'CursorLine',
  EmendoLink = 'Underlined',
  EmendoPermission = 'DiagnosticWarn',
  EmendoDetail = 'CursorLine',
  EmendoError = 'DiagnosticError',
}) do
  api.nvim_set_hl(0, group, { link = link, default = true })
end
require('emendo.bands').setup()

--- Runs `action` now, or once the user has left Insert mode.
---@param action fun()
function M.after_typing(action)
  if api.nvim_get_mode().mode:find('^[iR]') then
    api.nvim_create_autocmd('ModeChanged', { pattern = '*:n', once = true, callback = vim.schedule_wrap(action) })
  else
    action()
  end
end

---@param message string
---@param level? integer
function M.notify(message, level)
  -- A long message raises the hit-enter prompt, which would eat what is being typed.
  M.after_typing(function()
    vim.notify('Emendo: ' .. message, level or vim.log.levels.INFO)
  end)
end

---@param message string
function M.warn(message)
  M.notify(message, vim.log.levels.WARN)
end

--- A message from the server. Mere news is cut to one line, so that it raises no prompt.
---@param params lsp.ShowMessageParams
function M.show_message(params)
  local is_news = params.type > vim.lsp.protocol.MessageType.Warning
  M.after_typing(function()
    local message = is_news and text.clipped(params.message, vim.v.echospace) or params.message
    vim.notify(message, is_news and vim.log.levels.INFO or vim.log.levels.WARN)
  end)
end

--- Runs the user's `User` autocommands for `Emendo` and this name.
---@param name string
---@param data table?
function M.announce(name, data)
  api.nvim_exec_autocmds('User', { pattern = 'Emendo' .. name, data = data, modeline = false })
end

--- A menu of labels and details, in two columns.
---@generic T
---@param items T[]
---@param title string
---@param on_choice fun(item: T?)
function M.select(items, title, on_choice)
  local rows = vim.tbl_map(function(item)
    return { text.clipped(text.literal(item.label), LABEL_COLUMNS), text.label(item.detail or '') }
  end, items)
  local lines = text.aligned(rows)
  vim.ui.select(vim.fn.range(1, #items), {
    prompt = text.printable(title),
    kind = 'emendo',
    format_item = function(index)
      return vim.trim(table.concat(lines[index], '  '))
    end,
  }, function(index)
    on_choice(items[index])
  end)
end

--- Asks for a key. Unlike `vim.ui.input`, this hides it and keeps it out of the history.
---@param prompt string
---@return string?
function M.secret(prompt)
  if vim.fn.reg_recording() ~= '' then
    return M.warn(
      tr(
        'Stop recording first, or the key would be saved in the register.',
        '请先停止录制宏，否则密钥会存入寄存器。'
      )
    )
  end
  vim.cmd.redraw()
  -- Ctrl-C raises an error.
  local answered, key = pcall(vim.call, 'inputsecret', { prompt = prompt, cancelreturn = false })
  vim.cmd.redraw()
  return answered and key or nil
end

--- Returns a function that asks for `draw` to run. All the calls within a frame share one run.
---@param draw fun()
---@return fun()
function M.batched(draw)
  local due = false
  return function()
    if not due then
      due = true
      vim.defer_fn(function()
        due = false
        draw()
      end, FRAME_MS)
    end
  end
end

--- Highlights the rows `first` to `last`, exclusive.
---@param buf integer
---@param namespace integer
---@param first integer
---@param last integer
---@param options vim.api.keyset.set_extmark
---@return integer mark
function M.mark_rows(buf, namespace, first, last, options)
  local count = api.nvim_buf_line_count(buf)
  options = vim.tbl_extend('keep', options, { end_row = math.min(last, count), hl_eol = true, strict = false })
  return api.nvim_buf_set_extmark(buf, namespace, math.min(first, count), 0, options)
end

--- Shows `lines` just above `row`, which may be one past the end.
---@param buf integer
---@param namespace integer
---@param row integer
---@param lines string[]
---@param group string
---@param options { mark: integer?, words: emendo.Spans? } A mark to reuse, and the words that stand out.
---@return integer mark
function M.virtual_lines(buf, namespace, row, lines, group, options)
  local count, padding, chunks = api.nvim_buf_line_count(buf), (' '):rep(vim.o.columns), {}
  for index, line in ipairs(lines) do
    local column = 0
    line, chunks[index] = text.printable(line), {}
    for _, span in ipairs(options.words and options.words[index] or {}) do
      table.insert(chunks[index], { line:sub(column + 1, span[1]), group })
      table.insert(chunks[index], { line:sub(span[1] + 1, span[2]), { group, group .. 'Word' } })
      column = span[2]
    end
    vim.list_extend(chunks[index], { { line:sub(column + 1), group }, { padding, group } })
  end
  local mark = api.nvim_buf_set_extmark(buf, namespace, math.min(row, count - 1), 0, {
    id = options.mark,
    virt_lines_above = row < count,
    virt_lines_overflow = 'scroll',
    virt_lines = chunks,
  })
  if row == 0 then
    -- Lines above the first stay out of sight until the window is scrolled to them.
    for _, win in ipairs(vim.fn.win_findbuf(buf)) do
      api.nvim_win_call(win, function()
        if vim.fn.line('w0') == 1 then
          vim.fn.winrestview({ topfill = #lines })
        end
      end)
    end
  end
  return mark
end

return M
