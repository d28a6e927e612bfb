--- Draws the hunks that await review, and knows where they are now.
local api = vim.api
local client = require('emendo.client')
local stacks = require('emendo.stacks')
local sync = require('emendo.sync')
local text = require('emendo.text')
local tr = require('emendo.locale').tr
local ui = require('emendo.ui')

local M = { on = {} }

local namespace = api.nvim_create_namespace('emendo.hunks')

--- For each buffer, its hunks in file order, with the marks that follow the typing.
---@type table<integer, { hunk: emendo.Stack, mark: integer }[]>
local drawn = {}
--- The files that have any, open or not, by URI.
---@type table<string, true?>
local pending = {}

--- A hunk that Emendo has since built on cannot be undone alone, which is no cause for alarm.
---@param hunk emendo.Hunk
---@param all emendo.Hunk[]
---@return boolean
local function is_built_on(hunk, all)
  local first, last = text.rows(hunk.range)
  return vim.iter(all):any(function(other)
    local other_first, other_last = text.rows(other.range)
    return other.state == 'applied' and not other.conflict and other_first <= last and first <= other_last
  end)
end

--- For each line, from where to where it differs: in bytes from 0, with the end exclusive.
---@alias emendo.Spans table<integer, [integer, integer][]?>

---@param words integer[][] As the server gives them.
---@param lines string[]
---@return emendo.Spans
local function spans_of(words, lines)
  local spans = {}
  for _, word in ipairs(words) do
    local number, line = word[1] + 1, lines[word[1] + 1]
    if line then
      local from, to =
        vim.str_byteindex(line, 'utf-16', word[2], false), vim.str_byteindex(line, 'utf-16', word[3], false)
      spans[number] = vim.list_extend(spans[number] or {}, { { from, to } })
    end
  end
  return spans
end

---@param buf integer
---@param hunk emendo.Hunk
---@param is_conflict boolean
---@return integer mark
local function draw_hunk(buf, hunk, is_conflict)
  local first, last = text.rows(hunk.range)
  local proposed = hunk.state == 'proposed'
  local shown, absent = 'EmendoAdded', 'EmendoRemoved'
  if proposed then
    shown, absent = absent, shown
  end

  local lines = text.lines(proposed and hunk.newText or hunk.oldText)
  local words = hunk.words or { old = {}, new = {} }
  local absent_words = spans_of(proposed and words.new or words.old, lines)
  local shown_words = spans_of(proposed and words.old or words.new, api.nvim_buf_get_lines(buf, first, last, false))
  if #lines > 0 then
    ui.virtual_lines(buf, namespace, proposed and last or first, lines, absent, { words = absent_words })
  end
  for number, spans in pairs(shown_words) do
    for _, span in ipairs(spans) do
      api.nvim_buf_set_extmark(
        buf,
        namespace,
        first + number - 1,
        span[1],
        { end_col = span[2], hl_group = shown .. 'Word' }
      )
    end
  end

  local sign, sign_group = proposed and '-' or '+', shown .. 'Sign'
  if is_conflict then
    sign, sign_group = '!', 'EmendoConflict'
  elseif first == last then
    sign, sign_group = first < api.nvim_buf_line_count(buf) and '‾' or '_', absent .. 'Sign'
  end
  local label = is_conflict and tr('conflict', '冲突')
    or proposed and tr(':Emendo keep or undo', ':Emendo keep 保留，undo 撤销')
    or nil
  local sign_row = math.min(first, api.nvim_buf_line_count(buf) - 1)
  ui.mark_rows(buf, namespace, sign_row, math.max(sign_row, last - 1), {
    sign_text = sign,
    sign_hl_group = sign_group,
    virt_text = label and { { label .. ' ', is_conflict and 'EmendoConflict' or 'EmendoMuted' } },
    virt_text_pos = 'eol_right_align',
    hl_mode = 'combine',
  })
  -- Below tree-sitter's priority, so that added code keeps its colours.
  local priority = proposed and 200 or 99
  return ui.mark_rows(buf, namespace, first, last, { hl_group = not is_conflict and shown or nil, priority = priority })
end

---@param file { uri: string, version: integer?, binary: boolean?, hunks: emendo.Hunk[] }
local function draw(file)
  sync.flush()
  local buf, document = sync.find(file.uri)
  if not buf or not document or file.binary then
    return
  elseif #file.hunks > 0 and file.version ~= document.version then
    -- The ranges are for text that has changed since.
    local version = document.version
    return client.request('emendo/changes', { uri = file.uri, pending = true }, function(fresh)
      draw({ uri = file.uri, version = version, hunks = vim.tbl_get(fresh.files, 1, 'hunks') or {} })
    end)
  end
  api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  local changes = stacks.of(file.hunks)
  drawn[buf] = vim.tbl_map(function(hunk)
    return { hunk = hunk, mark = draw_hunk(buf, hunk, hunk.conflict and not is_built_on(hunk, changes)) }
  end, changes)
  vim.b[buf].emendo_hunks = changes[1] and #changes
  -- Neovim scrolls the rows below an edit into place, and miscounts if virtual lines have moved with it.
  api.nvim__redraw({ buf = buf, valid = false, flush = false })
  require('emendo.diff').refresh(buf)
  vim.cmd.redrawstatus({ bang = true })
  ui.announce('Hunks', { buf = buf, hunks = file.hunks })
end

---@return boolean
function M.are_pending()
  return next(pending) ~= nil
end

---@param file emendo.FileChanges
function M.on.changes_updated(file)
  local were_pending, status = M.are_pending(), package.loaded['emendo.chat.status']
  pending[file.uri] = file.hunks[1] and true
  if status and M.are_pending() ~= were_pending then
    status.redraw()
  end
  require('emendo.document').refresh(file.uri)
  draw(file)
end

---@class emendo.Drawn
---@field hunk emendo.Stack
---@field first integer
---@field last integer Exclusive. If the hunk has no rows of its own, the same as `first`.

---@param buf integer
---@return emendo.Drawn[]
function M.list(buf)
  local hunks = {}
  for _, one in ipairs(api.nvim_buf_is_loaded(buf) and drawn[buf] or {}) do
    local mark = api.nvim_buf_get_extmark_by_id(buf, namespace, one.mark, { details = true })
    if mark[3] then
      table.insert(hunks, { hunk = one.hunk, first = mark[1], last = math.max(mark[1], mark[3].end_row) })
    end
  end
  return hunks
end

function M.clear()
  for buf in pairs(drawn) do
    if api.nvim_buf_is_valid(buf) then
      api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
      vim.b[buf].emendo_hunks = nil
    end
  end
  drawn, pending = {}, {}
end

return M
