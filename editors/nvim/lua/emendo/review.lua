--- What the user does with hunks: decide on them, move between them, list them.
local api = vim.api
local client = require('emendo.client')
local hunks = require('emendo.hunks')
local text = require('emendo.text')
local tr = require('emendo.locale').tr
local ui = require('emendo.ui')

local M = {}

M.SCOPES = { 'hunk', 'file', 'turn', 'all' }

---@param result { message: string, conflicts: string[] }
local function report(result)
  ui.notify(result.message, #result.conflicts > 0 and vim.log.levels.WARN or nil)
end

---@param method string
---@param filter table
function M.decide(method, filter)
  client.request(method, filter, report)
end

--- The server's filter for a scope.
---@param scope string
---@param buf integer
---@param first integer The rows that the scope "hunk" means.
---@param last integer
---@return table? filter
---@return string? problem
function M.filter(scope, buf, first, last)
  if scope == 'all' then
    return { pending = true }
  elseif scope == 'file' then
    return { uri = vim.uri_from_bufnr(buf), pending = true }
  elseif scope == 'turn' then
    return { lastTurn = true }
  end
  local ids = {}
  for _, hunk in ipairs(hunks.list(buf)) do
    if hunk.first < last and first < hunk.last then
      table.insert(ids, hunk.id)
    end
  end
  return #ids > 0 and { hunkIds = ids } or nil, tr('There is no hunk here.', '这里没有修改块。')
end

--- Moves to the next or previous hunk in this buffer, wrapping around.
---@param direction 1|-1
function M.jump(direction)
  local list = hunks.list(api.nvim_get_current_buf())
  if #list == 0 then
    return ui.notify(tr('There are no hunks in this buffer.', '此缓冲区中没有修改块。'))
  end
  local row = vim.fn.line('.') - 1
  local index = direction == 1 and 1 or #list
  for step = index, #list + 1 - index, direction do
    if (direction == 1 and list[step].first > row) or (direction == -1 and list[step].last <= row) then
      index = step
      break
    end
  end
  vim.cmd(('normal! %dGzv'):format(list[index].first + 1))
  ui.notify(tr('Hunk %d of %d.', '第 %d 个修改块，共 %d 个。', index, #list))
end

function M.quickfix()
  client.request('emendo/changes', { pending = true }, function(changes)
    local items = {}
    for _, file in ipairs(changes.files) do
      for _, hunk in ipairs(file.hunks) do
        local old, new = text.lines(hunk.oldText), text.lines(hunk.newText)
        local state = hunk.conflict and tr('conflict', '冲突')
          or hunk.state == 'proposed' and tr('proposed', '已提议')
          or tr('applied', '已应用')
        table.insert(items, {
          filename = vim.uri_to_fname(file.uri),
          lnum = hunk.range.start.line + 1,
          text = text.printable(('%s +%d -%d  %s'):format(state, #new, #old, vim.trim(new[1] or old[1] or ''))),
        })
      end
    end
    local title = tr('Emendo hunks', 'Emendo 修改块')
    local is_ours = vim.fn.getqflist({ title = 0 }).title == title
    if #items > 0 or is_ours then
      vim.fn.setqflist({}, is_ours and 'r' or ' ', { title = title, items = items })
    end
    if #items > 0 then
      vim.cmd('botright copen ' .. math.min(#items, 10))
    else
      ui.notify(tr('No hunks await review.', '没有待审阅的修改块。'))
    end
  end)
end

return M
