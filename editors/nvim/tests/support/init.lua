-- The configuration of the Neovim under test, and the probes that tests look at it through.
local api = vim.api

vim.opt.runtimepath:prepend(vim.env.PLUGIN_FOLDER)
vim.g.emendo = vim.json.decode(vim.env.PLUGIN_OPTIONS)
vim.o.columns, vim.o.lines = 140, 40

local probe = {}
package.loaded.probe = probe

local notified, menu, input = {}, nil, nil

vim.notify = function(message)
  table.insert(notified, message)
end

vim.ui.select = function(items, options, on_choice)
  menu = { items = items, labels = vim.tbl_map(options.format_item or tostring, items), on_choice = on_choice }
end

vim.ui.input = function(options, on_confirm)
  input = { default = options.default or '', on_confirm = on_confirm }
end

local ended_turns, keys_at = 0, {}
local events = require('emendo.events')
local dispatch = events.dispatch
events.dispatch = function(event)
  dispatch(event)
  api.nvim_input(keys_at[event.type] or '')
  if event.type == 'assistant_done' or event.type == 'assistant_error' then
    ended_turns = ended_turns + 1
  end
end

function probe.ended_turns()
  return ended_turns
end

-- Types keys at the moment when an event of this type arrives.
function probe.type_at(type, keys)
  keys_at[type] = keys
end

function probe.notified()
  return table.concat(notified, '\n')
end

function probe.menu()
  return menu and table.concat(menu.labels, '\n') or ''
end

function probe.choose(part)
  local open = menu
  menu = nil
  for index, label in ipairs(open.labels) do
    if label:find(part, 1, true) then
      return open.on_choice(open.items[index], index)
    end
  end
  error('no such item in ' .. vim.inspect(open.labels))
end

-- Answers the open question, and returns what it offered.
function probe.reply(text)
  local open = input
  input = nil
  open.on_confirm(text)
  return open.default
end

function probe.is_asking()
  return input ~= nil
end

function probe.text(name)
  local buf = name and vim.fn.bufnr(name) or 0
  return buf ~= -1 and table.concat(api.nvim_buf_get_lines(buf, 0, -1, false), '\n') or ''
end

-- The plugin draws a frame after the event.
local frames_due, frames_drawn, defer_fn = 0, 0, vim.defer_fn
vim.defer_fn = function(draw, delay)
  if not debug.getinfo(2, 'S').source:find('emendo[/\\]ui%.lua$') then
    return defer_fn(draw, delay)
  end
  frames_due = frames_due + 1
  return defer_fn(function()
    frames_drawn = frames_drawn + 1
    draw()
  end, delay)
end

function probe.frames()
  return { due = frames_due, drawn = frames_drawn }
end

-- The completion menu.
function probe.offered()
  local items = vim.fn.pumvisible() == 1 and vim.fn.complete_info({ 'items' }).items or {}
  return vim.iter(items):fold('', function(words, item)
    return words .. item.word .. ' '
  end)
end

function probe.screen()
  vim.cmd.redraw()
  local rows = {}
  for row = 1, vim.o.lines do
    local cells = {}
    for column = 1, vim.o.columns do
      cells[column] = vim.fn.screenstring(row, column)
    end
    rows[row] = table.concat(cells):gsub('%s+$', '')
  end
  return table.concat(rows, '\n')
end

-- What must not be disturbed.
function probe.focus()
  return {
    win = api.nvim_get_current_win(),
    mode = api.nvim_get_mode().mode,
    line = api.nvim_get_current_line(),
    column = vim.fn.col('.'),
  }
end

-- The current buffer as drawn: "+" is an added line, "-" a removed one, and brackets mean that it is virtual.
function probe.drawn()
  local symbols = { EmendoAdded = '+', EmendoRemoved = '-' }
  local rows = vim.tbl_map(function(line)
    return { above = {}, line = line, symbol = '', below = {} }
  end, api.nvim_buf_get_lines(0, 0, -1, true))
  for _, mark in ipairs(api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true })) do
    local row, details = mark[2] + 1, mark[4]
    for _, line in ipairs(details.virt_lines or {}) do
      local side = details.virt_lines_above and 'above' or 'below'
      table.insert(rows[row][side], ('[%s%s]'):format(symbols[line[1][2]], line[1][1]))
    end
    for covered = row, symbols[details.hl_group] and details.end_row or 0 do
      rows[covered].symbol = symbols[details.hl_group]
    end
  end
  return vim
    .iter(rows)
    :map(function(row)
      return { row.above, row.symbol .. row.line, row.below }
    end)
    :flatten(2)
    :join(' ')
end

function probe.version()
  local sync = require('emendo.sync')
  sync.flush()
  return select(2, sync.find(vim.uri_from_bufnr(0))).version
end

function probe.server_pid()
  return api.nvim_get_proc_children(vim.fn.getpid())[1] or 0
end

function probe.is_attached()
  return #vim.lsp.get_clients({ name = 'emendo', bufnr = 0 }) == 1
end
