--- The colours of old and new lines. `DiffDelete` is meant for filler, and in many themes is no band that text can lie on.
local api = vim.api

local M = {}

local WORD_SHARE = 0.22

--- What this module last made of each group. Anything else is the user's or the theme's.
---@type table<string, table>
local made = {}

---@param name string
---@return vim.api.keyset.get_hl_info
local function look(name)
  return api.nvim_get_hl(0, { name = name, link = false })
end

---@param group string
---@param definition vim.api.keyset.highlight
local function define(group, definition)
  local present = api.nvim_get_hl(0, { name = group })
  if vim.tbl_isempty(present) or vim.deep_equal(present, made[group]) then
    api.nvim_set_hl(0, group, definition)
    made[group] = api.nvim_get_hl(0, { name = group })
  end
end

---@param name string
---@return integer?
local function band_of(name)
  return not look(name).reverse and look(name).bg or nil
end

--- A stronger shade of a band.
---@param band integer?
---@param accent integer?
---@return vim.api.keyset.highlight
local function word(band, accent)
  if not band or not accent then
    return { link = 'DiffText' }
  end
  local shade = 0
  for _, unit in ipairs({ 0x10000, 0x100, 1 }) do
    local from, to = math.floor(band / unit) % 0x100, math.floor(accent / unit) % 0x100
    shade = shade + math.floor(from + (to - from) * WORD_SHARE) * unit
  end
  return { bg = shade, cterm = { bold = true, underline = true } }
end

local function define_all()
  local is_dark = vim.o.background == 'dark'
  local red = band_of('DiffDelete') or api.nvim_get_color_by_name(is_dark and 'NvimDarkRed' or 'NvimLightRed')
  define('EmendoRemoved', { bg = red, ctermbg = is_dark and 52 or 224 })
  define('EmendoRemovedWord', word(red, look('Removed').fg))
  define('EmendoAddedWord', word(band_of('DiffAdd'), look('Added').fg))
end

function M.setup()
  local group = api.nvim_create_augroup('emendo.bands', {})
  api.nvim_create_autocmd('ColorScheme', { group = group, callback = define_all })
  api.nvim_create_autocmd('OptionSet', { group = group, pattern = 'background', callback = define_all })
  define_all()
end

return M
