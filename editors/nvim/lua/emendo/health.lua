local health = vim.health

local M = {}

local DOCTOR_TIMEOUT_MS = 30000

function M.check()
  local client = require('emendo.client')
  local options, problems = require('emendo.config').get()

  health.start('Plugin')
  for _, problem in ipairs(problems) do
    health.warn(problem)
  end
  local missing = client.missing_binary()
  if missing then
    return health.error(missing)
  end
  health.ok('Program: ' .. vim.fn.exepath(options.cmd[1]))
  local root = client.root()
  if root then
    health.ok('The server is running in ' .. root)
  else
    health.info('The server is not running. The next :Emendo command starts it.')
  end
  health.info("The server's errors go to " .. vim.lsp.log.get_filename())

  health.start('emendo doctor')
  local doctor = vim.system({ options.cmd[1], 'doctor' }, { cwd = root, text = true }):wait(DOCTOR_TIMEOUT_MS)
  local report = doctor.code == 0 and health.ok or health.error
  report(vim.trim(doctor.stdout .. doctor.stderr))
end

return M
