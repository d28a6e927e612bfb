-- Files as people save them: an edit changes only its own bytes, and undo restores them all.
local expect = require('support.expect')
local model = require('support.model')

local T = {}

local function gbk(text)
  return vim.iconv(text, 'utf-8', 'gbk')
end

for kind, case in pairs({
  ['CRLF'] = { 'a\r\nb\r\nc\r\n', 'a\nb', 'a\nB\nB2', 'a\r\nB\r\nB2\r\nc\r\n' },
  ['mixed line endings'] = { 'a\r\nb\r\nc\nd\n', 'b', 'B', 'a\r\nB\r\nc\nd\n' },
  ['a BOM'] = { '\239\187\191a\nb\n', 'a', 'A', '\239\187\191A\nb\n' },
  ['no final newline, changed last line'] = { 'a\nb', 'b', 'B\nC', 'a\nB\nC' },
  ['no final newline, removed last line'] = { 'a\r\nb', 'a\nb', 'a', 'a' },
  ['a final newline added'] = { 'a\nb', 'b', 'b\nc\n', 'a\nb\nc\n' },
  ['all lines removed'] = { 'a\nb\n', 'a\nb\n', '', '' },
  ['emoji and Chinese'] = { '😀 你好 a\nb\n', '你好', '再见😀', '😀 再见😀 a\nb\n' },
  ['a path with spaces and Chinese'] = { 'a\n', 'a', 'b', 'b\n', name = '我的 项目/a b+[1]#%.txt' },
  ['GBK'] = {
    gbk('# 这是一个中文注释,用来说明程序的用途\nx = 1\n'),
    'x = 1',
    'x = 2  # 新的值',
    gbk('# 这是一个中文注释,用来说明程序的用途\nx = 2  # 新的值\n'),
    setup = 'edit ++enc=gbk',
  },
}) do
  T[kind] = function(e)
    local name, before, old, new, after = case.name or 'a.txt', unpack(case)
    e:start(name, before)
    e:command(case.setup or '')
    e:turn(model.edit(name, old, new))
    expect.equal(e:disk(name), after)
    expect.equal(e:lua('return vim.bo.modified'), false)
    e:command('Emendo undo file')
    e:await_disk(name, before)
  end
end

T['an empty file'] = function(e)
  e:start('a.txt', '')
  e:turn(model.call('read', { path = 'a.txt' }), model.call('write', { path = 'a.txt', content = 'a\nb\n' }))
  e:await('drawn', '+a +b')
  expect.equal(e:disk('a.txt'), 'a\nb\n')
  e:command('Emendo undo')
  e:await_disk('a.txt', '')
end

T['a new buffer with no file yet'] = function(e)
  e:start('sub/a.txt')
  e:turn(model.call('read', { path = 'sub/a.txt' }), model.call('write', { path = 'sub/a.txt', content = 'a\n' }))
  e:await('drawn', '+a')
  expect.equal(e:disk('sub/a.txt'), 'a\n')
end

T['GBK that Neovim took for Latin-1 is not given text that it cannot save'] = function(e)
  local content = gbk('# 这是一个中文注释,用来说明程序的用途\nx = 1\n')
  e:start('a.txt', content)
  e:turn(model.edit('a.txt', 'x = 1', 'x = "值"'))
  expect.lacks(e:text(), '值')
  expect.equal(e:disk('a.txt'), content)
end

T['bytes that are not UTF-8 stay as they are'] = function(e)
  e:start('a.txt', 'caf\233\nb\n')
  e:command('edit ++enc=utf-8 ++bad=keep | set noreadonly')
  e:turn(model.edit('a.txt', 'b', 'B'))
  expect.equal(e:text(), 'caf\233\nB')
end

T['a lone carriage return does not shift the lines below it'] = function(e)
  e:start('a.txt', 'a\rb\nc\nd\ne\n')
  e:turn(model.edit('a.txt', 'c\n', 'c\nnew\n'))
  expect.equal(e:text(), 'a\rb\nc\nnew\nd\ne')
end

-- The law: whatever is typed, replaying the notifications gives the bytes that :write would.
T['the server is told exactly what any typing does'] = function(e)
  e:start('a.txt', 'one\n二 😀\n\nfour\nfive')
  e:await('is_attached', true)
  e:lua([[
    local rpc = vim.lsp.get_clients({ name = 'emendo' })[1].rpc
    local notify = rpc.notify
    vim.g.mirror = 'one\n二 😀\n\nfour\nfive'
    local function offset(position)
      local at = 0
      for _ = 1, position.line do
        at = assert(vim.g.mirror:find('\n', at + 1, true))
      end
      return at
    end
    rpc.notify = function(method, params)
      for _, change in ipairs(params and params.contentChanges or {}) do
        local range, old = change.range, vim.g.mirror
        vim.g.mirror = range and old:sub(1, offset(range.start)) .. change.text .. old:sub(offset(range['end']) + 1)
          or change.text
      end
      return notify(method, params)
    end
    vim.o.fixendofline = false
    vim.o.report = 1000
  ]])
  local keys = vim.split(
    'gg G j k dd yyp yyP J 3J x u u <C-r> ggdG oab<Esc> O中<Esc> A<CR>c<Esc> I<BS><Esc> Vjp vjd <C-v>jI#<Esc> >j '
      .. ':%s/b/\\r/e<CR> :%s/c\\n//e<CR> :m0<CR> :sort<CR> :g/a/t.<CR> :set<Space>eol!<CR> :set<Space>ff=dos<CR> '
      .. ':set<Space>ff=unix<CR> :edit!<CR>',
    ' '
  )
  math.randomseed(1)
  for _ = 1, 150 do
    local typed = ''
    for _ = 1, 3 do
      typed = typed .. keys[math.random(#keys)] .. '<Esc>'
    end
    e:command('silent! execute "normal! ' .. typed:gsub('\\', '\\\\'):gsub('<', '\\<') .. '"')
    e:command('silent write! copy')
    expect.equal({ typed, e:lua('return vim.g.mirror') }, { typed, e:disk('copy') })
  end
  e:command('let v:errmsg = ""')
end

return T
