--- A turn's tool calls: one live line while they run, and then a fold for each group.
local text = require('emendo.text')
local tr = require('emendo.locale').tr
local transcript = require('emendo.chat.transcript')
local view = require('emendo.chat.view')

local M = {}

local OUTPUT_LINES, OUTPUT_CHARACTERS = 8, 1000

--- What is happening, while no call runs.
---@type string?
local activity
---@type emendo.Event[], emendo.Event[]
local running, ended = {}, {}
--- The end of what a running command has printed.
---@type { id: string, text: string }?
local printed

local function draw()
  local label = running[1] and running[1].label or activity
  if not label then
    return transcript.set_live('status', nil)
  end
  local others = #running > 1 and tr(' and %d more', '，另有 %d 项', #running - 1) or ''
  local room = view.width() - vim.fn.strwidth('● ' .. others) - 1
  local passages = { { style = 'tool', text = text.elided(text.literal(label), room) .. others } }
  if printed then
    local lines = text.output_lines(printed.text)
    table.insert(
      passages,
      { style = 'output', text = table.concat(lines, '\n', math.max(#lines - OUTPUT_LINES + 1, 1)) }
    )
  end
  transcript.set_live('status', passages)
end

---@param label string?
function M.set_activity(label)
  if label ~= activity then
    activity = label
    draw()
  end
end

---@param id string
---@return integer
local function index_of(id)
  for index, call in ipairs(running) do
    if call.id == id then
      return index
    end
  end
  return #running + 1
end

---@param event emendo.Event
function M.run(event)
  running[index_of(event.id)] = event
  draw()
end

---@param event emendo.Event
function M.print(event)
  local all = (printed and printed.id == event.id and printed.text or '') .. event.text:gsub('%z', '^@')
  printed = { id = event.id, text = vim.fn.slice(all, -OUTPUT_CHARACTERS) }
  draw()
end

---@param event emendo.Event
function M.finish(event)
  table.remove(running, index_of(event.id))
  table.insert(ended, event.commandFailed and vim.tbl_extend('force', event, { status = 'failed' }) or event)
  activity, printed = event.label, printed and printed.id ~= event.id and printed or nil
  draw()
end

---@param call emendo.Event
---@param is_alone boolean Its output then needs no fold of its own.
---@return emendo.Passage[]
local function call_passages(call, is_alone)
  -- The label names the file, if there is only one.
  local diff = call.diff
    and (call.diff:find('\n%-%-%- ') and call.diff or call.diff:gsub('^%-%-%- .-\n%+%+%+ .-\n', ''))
  local lines = text.output_lines(diff or call.output or '')
  local result = lines[1] and { style = call.diff and 'diff' or 'result', text = table.concat(lines, '\n') } or nil
  local item = {
    style = 'item',
    text = (text.END_MARKS[call.status] or '') .. text.label(call.label),
    group = call.status == 'failed' and 'EmendoError' or nil,
  }
  if is_alone then
    return { item, result }
  end
  item.folded, item.preview = { result }, #lines == 1 and lines[1] or tr('%d lines', '%d 行', #lines)
  return { item }
end

---@param group { group: string, count: integer, failed: integer, cancelled: integer?, targets: string[], more: integer? }
---@return emendo.Passage
local function group_passage(group)
  local folded = {}
  for _, call in ipairs(ended) do
    if call.group == group.group then
      vim.list_extend(folded, call_passages(call, group.count == 1))
    end
  end
  local head = text.dotted({
    ('%s %d'):format(group.group, group.count),
    group.failed > 0 and tr('%d failed', '%d 个失败', group.failed) or '',
    group.cancelled and tr('%d cancelled', '%d 个已取消', group.cancelled) or '',
  })
  -- A closed fold has one line, so it names as many targets as fit.
  local room, line = view.width() - vim.fn.strwidth('▾  · ' .. head) - 1, ''
  for count = #group.targets, 1, -1 do
    local left = #group.targets + (group.more or 0) - count
    local more = left > 0 and tr(', %d more', '，另有 %d 个', left) or ''
    local named = text.label(table.concat(group.targets, ', ', 1, count))
    line = text.elided(named, room - vim.fn.strwidth(more)) .. more
    if line == named .. more then
      break
    end
  end
  local colour = group.failed > 0 and 'EmendoError' or nil
  return { style = 'fold', text = text.dotted({ head, line }), folded = folded, group = colour }
end

---@param event emendo.Event
function M.summarise(event)
  for index, group in ipairs(event.groups) do
    transcript.add(vim.tbl_extend('error', group_passage(group), { joined = index > 1 }))
  end
  M.clear()
end

function M.clear()
  activity, running, ended, printed = nil, {}, {}, nil
  draw()
end

return M
