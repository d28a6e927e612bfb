local M = {}

local defaults = { cmd = { 'emendo', 'lsp' }, autostart = true, width = 60 }

--- The user's options over the defaults. One that is wrong is left out, and described in the second result.
---@return { cmd: string[], autostart: boolean, width: integer } options
---@return string[] problems
function M.get()
  local options, problems = vim.deepcopy(defaults), {}
  for name, value in pairs(vim.g.emendo or {}) do
    local default = defaults[name]
    if default == nil then
      table.insert(problems, ('There is no option "%s". See :help emendo-options.'):format(name))
    elseif type(value) ~= type(default) then
      table.insert(problems, ('The option "%s" should look like %s.'):format(name, vim.inspect(default)))
    else
      options[name] = value
    end
  end
  return options, problems
end

return M
