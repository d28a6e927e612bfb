--- What the user does with hunks: decide on them, move between them, list them.
local api = vim.api
local client = require('emendo.client')
local diff = require('emendo.diff')
local document = require('emendo.document')
local hunks = require('emendo.hunks')
local stacks = require('emendo.stacks')
local sync = require('emendo.sync')
local text = require('emendo.text')
local tr = require('emendo.locale').tr
local ui = require('emendo.ui')

local M = {}

M.SCOPES = { 'hunk', 'file', 'turn', 'all' }

---@param result { message: string, conflicts: string[] }
local function report(result)
  document.refresh()
  ui.notify(result.message, #result.conflicts > 0 and vim.log.levels.WARN or nil)
end

---@param method string
---@param filter table
function M.decide(method, filter)
  client.request(method, filter, report)
end

--- The hunks of a file or of a side of its diff. One with no rows of its own counts as the row that bears its sign.
---@param buf integer
---@return { ids: string[], first: integer, last: integer }[]
local function places(buf)
  if document.uri(buf) then
    return document.places(buf)
  end
  return vim.tbl_map(function(drawn)
    local first = math.min(drawn.first, api.nvim_buf_line_count(buf) - 1)
    return { ids = drawn.hunk.ids, first = first, last = math.max(first + 1, drawn.last) }
  end, diff.sides[buf] and diff.sides[buf].hunks or hunks.list(buf))
end

--- The file's buffer, for a side of its diff too.
---@param buf integer
---@return integer
function M.source(buf)
  return diff.sides[buf] and diff.sides[buf].source or buf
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
    return { uri = document.uri(buf) or vim.uri_from_bufnr(M.source(buf)), pending = true }
  elseif scope == 'turn' then
    return { lastTurn = true }
  end
  local ids = {}
  for _, hunk in ipairs(places(buf)) do
    if hunk.first < last and first < hunk.last then
      vim.list_extend(ids, hunk.ids)
    end
  end
  return #ids > 0 and { hunkIds = ids } or nil, tr('There is no hunk here.', '这里没有修改块。')
end

--- Goes to the first hunk of the next file that has any, or the last of the previous. Returns whether there was one.
---@param direction 1|-1
---@return boolean
local function leave_file(direction)
  local changes, buf = client.ask('emendo/changes', { pending = true }), api.nvim_get_current_buf()
  local files, here = {}, nil
  for _, file in ipairs(changes and changes.files or {}) do
    local is_open = sync.find(file.uri)
    if file.hunks[1] and (is_open or file.binary or vim.uv.fs_stat(vim.uri_to_fname(file.uri))) then
      table.insert(files, file)
      here = (is_open == buf or document.buffer_name(file.uri, file.binary) == api.nvim_buf_get_name(buf)) and #files
        or here
    end
  end
  if #files == (here and 1 or 0) then
    return false
  end
  local file = files[((here or direction == 1 and 0 or 1) + direction - 1) % #files + 1]
  local list = stacks.of(file.hunks)
  local index = direction == 1 and 1 or #list
  require('emendo.chat.view').show_file(file.uri, list[index].range.start, file.binary)
  ui.notify(tr('Hunk %d of %d in %s.', '第 %d 个修改块，共 %d 个（%s）。', index, #list, file.path))
  return true
end

--- Moves to the next or previous hunk, across files and wrapping around.
---@param direction 1|-1
function M.jump(direction)
  local buf, row = api.nvim_get_current_buf(), vim.fn.line('.') - 1
  local list, index = places(buf), nil
  local start = direction == 1 and 1 or #list
  for step = start, #list + 1 - start, direction do
    if (direction == 1 and list[step].first > row) or (direction == -1 and list[step].last <= row) then
      index = step
      break
    end
  end
  if not index and not diff.sides[buf] and leave_file(direction) then
    return
  elseif #list == 0 then
    return ui.notify(tr('No hunks await review.', '没有待审阅的修改块。'))
  end
  vim.cmd(('normal! %dGzv'):format(list[index or start].first + 1))
  ui.notify(tr('Hunk %d of %d.', '第 %d 个修改块，共 %d 个。', index or start, #list))
end

--- Selects the hunk at the cursor, as a text object.
function M.select()
  local row = vim.fn.line('.') - 1
  for _, place in ipairs(places(api.nvim_get_current_buf())) do
    if place.first <= row and row < place.last then
      local leave = vim.fn.mode():find('^[vV\22]') and '\27' or ''
      return vim.cmd(('normal! %s%dGV%dG'):format(leave, place.first + 1, place.last))
    end
  end
end

function M.quickfix()
  client.request('emendo/changes', { pending = true }, function(changes)
    local items = {}
    for _, file in ipairs(changes.files) do
      for _, hunk in ipairs(stacks.of(file.hunks)) do
        local old, new = text.lines(hunk.oldText), text.lines(hunk.newText)
        local state = hunk.conflict and tr('conflict', '冲突')
          or hunk.state == 'proposed' and tr('proposed', '已提议')
          or tr('applied', '已应用')
        table.insert(items, {
          filename = document.buffer_name(file.uri, file.binary),
          module = file.binary and file.path,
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
