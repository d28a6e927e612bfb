--- Reads an image from the system's clipboard. Neovim's own provider carries only text.
local tr = require('emendo.locale').tr

local M = {}

local PATIENCE_MS = 10000
local POWERSHELL = 'Add-Type -AssemblyName System.Windows.Forms; $image = [Windows.Forms.Clipboard]::GetImage(); '
  .. 'if ($image) { $png = New-Object IO.MemoryStream; $image.Save($png, [Drawing.Imaging.ImageFormat]::Png); '
  .. '[Convert]::ToBase64String($png.ToArray()) }'

---@return string[] command
---@return (fun(output: string): string?)? decode
local function reader()
  if vim.fn.has('win32') == 1 or vim.fn.has('wsl') == 1 then
    return { 'powershell.exe', '-NoProfile', '-NonInteractive', '-Sta', '-Command', POWERSHELL }, function(output)
      return vim.base64.decode(vim.trim(output))
    end
  elseif vim.fn.has('mac') == 1 then
    return { 'osascript', '-e', 'the clipboard as «class PNGf»' }, function(output)
      return (vim.text.hexdecode(output:match('PNGf(%x+)') or ''))
    end
  elseif vim.env.WAYLAND_DISPLAY then
    return { 'wl-paste', '--no-newline', '--type', 'image/png' }
  end
  return { 'xclip', '-selection', 'clipboard', '-target', 'image/png', '-out' }
end

---@return string? png
---@return string? problem
function M.image()
  local command, decode = reader()
  if vim.fn.executable(command[1]) == 0 then
    return nil,
      tr(
        'Pasting an image needs %s. Install it, or use :Emendo image PATH.',
        '粘贴图片需要 %s。请安装它，或使用 :Emendo image 路径。',
        command[1]
      )
  end
  local read = vim.system(command):wait(PATIENCE_MS)
  local png = read and read.code == 0 and read.stdout or ''
  png = decode and decode(png) or png
  if vim.startswith(png, '\137PNG') then
    return png
  end
  return nil, tr('The clipboard holds no image.', '剪贴板中没有图片。')
end

return M
