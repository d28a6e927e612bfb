--- Draws the hunks that await review, and knows where they are now.
local api = vim.api
local client = require('emendo.client')
local sync = require('emendo.sync')
local text = require('emendo.text')
local tr = require('emendo.locale').tr
local ui = require('emendo.ui')

local M = { on = {} }

local namespace = api.nvim_create_namespace('emendo.hunks')

--- For each buffer, its hunks in file order, with the marks that follow the typing.
---@type table<integer, { id: string, mark: integer }[]>
local drawn = {}

---@param buf integer
---@param hunk emendo.Hunk
---@return integer mark
local function draw_hunk(buf, hunk)
  local first, last = text.rows(hunk.range)
  local proposed = hunk.state == 'proposed'
  local shown, absent = 'EmendoAdded', 'EmendoRemoved'
  if proposed then
    shown, absent = absent, shown
  end

  local lines = text.lines(proposed and hunk.newText or hunk.oldText)
  if #lines > 0 then
    ui.virtual_lines(buf, namespace, proposed and last or first, lines, absent)
  end

  local sign, sign_group = proposed and '-' or '+', shown .. 'Sign'
  if hunk.conflict then
    sign, sign_group = '!', 'EmendoConflict'
  elseif first == last then
    sign, sign_group = first < api.nvim_buf_line_count(buf) and '‾' or '_', absent .. 'Sign'
  end
  local label = hunk.conflict and tr('conflict', '冲突')
    or proposed and tr(':Emendo keep or undo', ':Emendo keep 保留，undo 撤销')
    or nil
  local sign_row = math.min(first, api.nvim_buf_line_count(buf) - 1)
  ui.mark_rows(buf, namespace, sign_row, math.max(sign_row, last - 1), {
    sign_text = sign,
    sign_hl_group = sign_group,
    virt_text = label and { { label .. ' ', hunk.conflict and 'EmendoConflict' or 'EmendoMuted' } },
    virt_text_pos = 'eol_right_align',
    hl_mode = 'combine',
  })
  -- Below tree-sitter's priority, so that added code keeps its colours.
  local priority = not proposed and 99 or nil
  return ui.mark_rows(
    buf,
    namespace,
    first,
    last,
    { hl_group = not hunk.conflict and shown or nil, priority = priority }
  )
end

---@param file { uri: string, version: integer?, hunks: emendo.Hunk[] }
local function draw(file)
  sync.flush()
  local buf, document = sync.find(file.uri)
  if not buf or not document then
    return
  elseif #file.hunks > 0 and file.version ~= document.version then
    -- The ranges are for text that has changed since.
    local version = document.version
    return client.request('emendo/changes', { uri = file.uri, pending = true }, function(changes)
      draw({ uri = file.uri, version = version, hunks = vim.tbl_get(changes.files, 1, 'hunks') or {} })
    end)
  end
  api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  drawn[buf] = vim.tbl_map(function(hunk)
    return { id = hunk.id, mark = draw_hunk(buf, hunk) }
  end, file.hunks)
end

---@param file emendo.FileChanges
function M.on.changes_updated(file)
  draw(file)
end

--- A buffer's hunks. One with no rows of its own counts as the row that bears its sign.
---@param buf integer
---@return { id: string, first: integer, last: integer }[]
function M.list(buf)
  local hunks = {}
  for _, hunk in ipairs(drawn[buf] or {}) do
    local mark = api.nvim_buf_get_extmark_by_id(buf, namespace, hunk.mark, { details = true })
    if mark[3] then
      local first = math.min(mark[1], api.nvim_buf_line_count(buf) - 1)
      table.insert(hunks, { id = hunk.id, first = first, last = math.max(first + 1, mark[3].end_row) })
    end
  end
  return hunks
end

function M.clear()
  for buf in pairs(drawn) do
    if api.nvim_buf_is_valid(buf) then
      api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
    end
  end
  drawn = {}
end

return M
