local expect = require('support.expect')
local model = require('support.model')

local T = {}

local LINES = 'a\nb\nc\nd\ne\nf\ng\n'

-- An insertion at the top, a replacement, and a deletion at the end.
local function three_hunks(e)
  e:start('a.txt', LINES)
  e:turn(
    model.edit('a.txt', 'a\n', 'x\ny\na\n'),
    model.edit('a.txt', 'd', 'D\nD2'),
    model.edit('a.txt', 'f\ng\n', 'f\n')
  )
  e:await('drawn', '+x +y a b c [-d] +D +D2 e f [-g]')
end

T['chat, preview, hunk, undo'] = function(e)
  e:start('a.txt', 'one\ntwo\nthree\n')
  local held = #'{"path":"a.txt","old":"two","new":"first\\nsec'
  model.script({ model.edit('a.txt', 'two', 'first\nsecond', { step = 3, holdAt = held, gate = 'half' }) })
  local tick = e:lua('return vim.b.changedtick')
  e:command('Emendo chat Change it')
  e:await('drawn', 'one -two [+first] [+sec▌] three')
  expect.equal(e:lua('return vim.b.changedtick'), tick)
  model.open('half')
  e:await_turn()
  e:await('drawn', 'one [-two] +first +second three')
  expect.contains(e:screen(), '  one')
  expect.contains(e:screen(), '+ second')
  expect.equal(e:disk('a.txt'), 'one\nfirst\nsecond\nthree\n')
  e:type('3G:Emendo undo<CR>')
  e:await('drawn', 'one two three')
  e:await_disk('a.txt', 'one\ntwo\nthree\n')
end

T['hunks decided one at a time stay in their places'] = function(e)
  three_hunks(e)
  e:command('1Emendo undo')
  e:await('drawn', 'a b c [-d] +D +D2 e f [-g]')
  e:command('4Emendo keep')
  e:await('drawn', 'a b c D D2 e f [-g]')
  e:command('$Emendo undo')
  e:await('drawn', 'a b c D D2 e f g')
  e:command('1Emendo keep')
  e:await_part('notified', 'no hunk here')
end

T['next and prev wrap around, through <Plug> mappings'] = function(e)
  three_hunks(e)
  e:command('nmap ]e <Plug>(emendo-next)')
  e:command('nmap [e <Plug>(emendo-prev)')
  e:type('3G')
  for _, step in ipairs({ { ']e', 'D' }, { ']e', 'f' }, { ']e', 'x' }, { '[e', 'f' }, { '[e', 'D' } }) do
    e:type(step[1])
    expect.soon(function()
      expect.equal(e:probe('focus').line, step[2])
    end)
  end
  e:command('xmap U <Plug>(emendo-undo)')
  e:type('VGU')
  e:await('drawn', '+x +y a b c d e f g')
end

T['by turn, by file and all, with a quickfix list'] = function(e)
  e:write('b.txt', 'one\ntwo\n')
  e:start('a.txt', LINES)
  e:turn(model.edit('a.txt', 'b', 'B'), model.edit('b.txt', 'two', 'TWO'))
  e:turn(model.edit('a.txt', 'f', 'F'))
  e:command('Emendo hunks')
  e:await_part('screen', 'b.txt|2| applied +1 -1  TWO')
  e:command('clast | cclose')
  e:await('drawn', 'one [-two] +TWO')
  e:command('Emendo undo turn')
  e:await_disk('a.txt', 'a\nB\nc\nd\ne\nf\ng\n')
  e:command('Emendo keep file')
  e:await('drawn', 'one TWO')
  e:command('Emendo undo all')
  e:await_disk('a.txt', LINES)
  expect.equal(e:disk('b.txt'), 'one\nTWO\n')
  e:command('Emendo redo')
  e:await_disk('a.txt', 'a\nB\nc\nd\ne\nf\ng\n')
end

T['u takes back one edit, and Ctrl-R brings its hunk back'] = function(e)
  e:start('a.txt', LINES)
  e:turn(model.edit('a.txt', 'b', 'B'), model.edit('a.txt', 'f', 'F\nF2'))
  e:await('drawn', 'a [-b] +B c d e [-f] +F +F2 g')
  e:type('u')
  e:await('drawn', 'a [-b] +B c d e f g')
  e:type('<C-r>')
  e:await('drawn', 'a [-b] +B c d e [-f] +F +F2 g')
  e:type('uu')
  e:await('drawn', 'a b c d e f g')
end

T['hunks follow typing, and undo leaves the typing'] = function(e)
  e:start('a.txt', LINES)
  e:turn(model.edit('a.txt', 'd', 'D'))
  e:type('ggOtop<Esc>/D<CR>obelow<Esc>kOabove<Esc>')
  e:await('drawn', 'top a b c above [-d] +D below e f g')
  e:type('j:Emendo undo<CR>')
  e:await('drawn', 'top a b c above d below e f g')
end

T['a hunk that the user rewrote is a conflict, and is left alone'] = function(e)
  e:start('a.txt', LINES)
  e:turn(model.edit('a.txt', 'd', 'D'))
  e:type('4GA mine<Esc>')
  e:await_part('screen', '! D mine')
  e:command('Emendo undo')
  e:await_part('notified', 'Emendo: ')
  expect.equal(e:text(), 'a\nb\nc\nD mine\ne\nf\ng')
end

T['lines removed from the top of the file are in sight'] = function(e)
  e:start('a.txt', 'first line\nsecond line\n')
  e:turn(model.edit('a.txt', 'first line\n', ''))
  e:await('drawn', '[-first line] second line')
  expect.contains(e:screen():match('[^\n]*'), 'first line')
end

T['the words that changed stand out, on both sides'] = function(e)
  e:start('a.txt', 'keep\ncall(旧的, second, same)\nkeep\nwholly other\n')
  e:turn(model.edit('a.txt', '旧的, second', '新的, third'), model.edit('a.txt', 'wholly other', 'nothing-alike'))
  e:await('marked', '新|third', 'EmendoAddedWord')
  e:await('marked', '旧|second', 'EmendoRemovedWord')
  expect.equal(e:lua('return require("emendo").status("hunks")'), '±2')
end

T['indentation stands out only if it changed'] = function(e)
  e:start('a.txt', '  show(price)\n-\n  deeper()\n')
  e:turn(model.edit('a.txt', 'show(price)', 'cost = 2\n  show(cost)'), model.edit('a.txt', '  deeper', '    deeper'))
  e:await('marked', 'cost|    ', 'EmendoAddedWord')
end

T['the chat says that hunks await review, and gh acts on them all'] = function(e)
  e:write('b.txt', 'bee\n')
  e:start('a.txt', 'one\ntwo\n')
  e:turn(model.edit('a.txt', 'two', 'TWO'), model.edit('b.txt', 'bee', 'BEE'))
  e:await_part('screen', 'gh review changes')
  e:type(':Emendo<CR><Esc>gh')
  e:choose('Go to the first')
  e:await('place', 'a.txt:2:1')
  e:type(':Emendo<CR><Esc>gh')
  e:choose('Undo all')
  e:await_disk('b.txt', 'bee\n')
  e:await('text', 'one\ntwo', 'a.txt')
  expect.soon(function()
    expect.lacks(e:screen(), 'gh review')
  end)
end

T['next and prev go on into other files'] = function(e)
  e:write('b.txt', 'one\n-\ntwo\n')
  e:start('a.txt', LINES)
  e:turn(model.edit('a.txt', 'd', 'D'), model.edit('b.txt', 'one', 'ONE'), model.edit('b.txt', 'two', 'TWO'))
  for _, step in ipairs({ 'next a.txt:4', 'next b.txt:1', 'next b.txt:3', 'next a.txt:4', 'prev b.txt:3' }) do
    e:command('Emendo ' .. step:sub(1, 4))
    e:await_part('place', step:sub(6))
    e:await_part('drawn', '+')
  end
end

T['a hunk is a text object'] = function(e)
  three_hunks(e)
  e:command('omap ih <Plug>(emendo-hunk)')
  e:type('7Gyih')
  expect.equal(e:lua('return vim.fn.getreg()'), 'D\nD2\n')
end

T['the side-by-side diff shows applied and proposed hunks, and follows decisions made in it'] = function(e)
  three_hunks(e)
  model.script({ { text = '```\nB\nB2\n```' } })
  e:command('4Emendo edit Shout')
  e:await_part('drawn', '[+B2]')
  e:command('Emendo diff')
  e:await('sides', { 'abcdefg', 'xyaBB2cDD2ef' })
  expect.equal(e:lua('return vim.wo.diff'), true)
  e:type('7G:Emendo undo<CR>')
  e:await('text', 'x\ny\na\nB\nB2\nc\nd\ne\nf')
  e:type('<C-w>h2G:Emendo keep<CR>')
  e:await('text', 'a\nB\nB2\nc\nd\ne\nf\ng')
  e:type('q')
  e:await('drawn', '+x +y a B B2 c d e f [-g]')
  expect.equal(e:lua('return { vim.wo.diff, vim.fn.tabpagenr("$") }'), { false, 1 })
end

T['one diff shows all files'] = function(e)
  e:write('b.txt', 'one\ntwo\n')
  e:start('a.txt', LINES)
  e:turn(model.edit('a.txt', 'b', 'B'), model.edit('b.txt', 'two', 'TWO'))
  e:command('Emendo diff all')
  e:await_part('text', '-b\n+B')
  e:type('/+TWO<CR><CR>')
  e:await('place', 'b.txt:2:1')
end

T['an applied hunk is revised in place, and undo still restores the original'] = function(e)
  e:start('a.txt', LINES)
  e:turn(model.edit('a.txt', 'd', 'first try'))
  model.script({ { text = '```\nsecond try\n```' } })
  e:command('4Emendo revise')
  e:probe('reply', 'Try again')
  e:await_turn()
  expect.contains(model.heard(), 'first try')
  e:await('drawn', 'a b c [-d] +second try e f g')
  expect.lacks(e:screen(), 'conflict')
  e:command('Emendo diff')
  e:await('sides', { 'abcdefg', 'abcsecond tryefg' })
  e:type('q')
  e:command('Emendo undo file')
  e:await_disk('a.txt', LINES)
end

T['drafts are drawn as the original against the latest, and undo brings back what is drawn'] = function(e)
  e:start('a.txt', LINES)
  e:turn(model.edit('a.txt', 'b\nc\nd', 'B\nC\nD'))
  for _, step in ipairs({
    { 'C', 'C1', 'a [-b] [-c] [-d] +B +C1 +D e f g' },
    { 'C1', 'C2', 'a [-b] [-c] [-d] +B +C2 +D e f g' },
    { 'D\ne', 'D2', 'a [-b] [-c] [-d] [-e] +B +C2 +D2 f g' },
    { 'a\nB', 'A', '[-a] [-b] [-c] [-d] [-e] +A +C2 +D2 f g' },
    { 'f', 'F', '[-a] [-b] [-c] [-d] [-e] +A +C2 +D2 [-f] +F g' },
  }) do
    e:turn(model.edit('a.txt', step[1], step[2]))
    e:await('drawn', step[3])
  end
  expect.equal(e:lua('return require("emendo").status("hunks")'), '±2')
  e:command('3Emendo undo')
  e:await('drawn', 'a b c d e [-f] +F g')
end

T['a draft that the user has rewritten is not drawn as part of the next'] = function(e)
  e:start('a.txt', LINES)
  e:turn(model.edit('a.txt', 'b\nc', 'B\nC'))
  e:turn(model.edit('a.txt', 'C', 'C2'))
  e:await('drawn', 'a [-b] [-c] +B +C2 d e f g')
  e:type('3GA mine<Esc>')
  e:await_part('screen', '! B')
  e:await('drawn', 'a [-b] [-c] B C2 mine d e f g')
  e:type('u2GA mine<Esc>')
  e:await_part('drawn', '[-C] +C2')
end

T['removed lines lie on a band in any theme, unless the user has chosen their look'] = function(e)
  three_hunks(e)
  local function band()
    return e:lua('return vim.api.nvim_get_hl(0, { name = "EmendoRemoved" }).bg')
  end
  expect.equal(band(), 0x590008)
  e:command('set background=light')
  expect.equal(band(), 0xffc0b9)
  e:command('highlight DiffDelete guibg=#110000 | doautocmd ColorScheme')
  expect.equal(band(), 0x110000)
  e:command('highlight EmendoRemoved guibg=#220000 | doautocmd ColorScheme')
  expect.equal(band(), 0x220000)
end

T['a revised proposal takes the place of the first'] = function(e)
  e:start('a.txt', LINES)
  model.script({ { text = '```\nfirst try\n```' } }, { { text = '```\nsecond try\n```' } })
  e:command('4Emendo edit Change it')
  e:await_part('drawn', '[+first try]')
  e:await_turn()
  e:command('Emendo revise file Try again')
  e:await_turn()
  e:await('drawn', 'a b c -d [+second try] e f g')
  expect.contains(model.heard(), 'first try')
end

T['revising all goes to the chat'] = function(e)
  three_hunks(e)
  e:command('Emendo revise all Less of it')
  e:await_chat('▌ Revise your changes to `a.txt`: Less of it')
end

T['the side-by-side diff finds hunks in a CRLF file, and shows the file once none is left'] = function(e)
  e:start('a.txt', (LINES:gsub('\n', '\r\n')))
  e:turn(model.edit('a.txt', 'b', 'B\nB2\nB3'), model.edit('a.txt', 'f', 'F'))
  e:await_part('drawn', '+F')
  e:command('Emendo diff')
  e:await('sides', { 'abcdefg', 'aBB2B3cdeFg' })
  e:type('<C-w>h6G:Emendo undo<CR>')
  e:await('sides', { 'abcdefg', 'aBB2B3cdefg' })
  e:command('Emendo keep file')
  e:await('sides', { 'aBB2B3cdefg', 'aBB2B3cdefg' })
end

T['a code action keeps a hunk'] = function(e)
  e:start('a.txt', LINES)
  e:turn(model.edit('a.txt', 'd', 'D'))
  e:type('4Ggra')
  e:await_part('menu', 'Keep')
  e:probe('choose', 'Keep')
  e:await('drawn', 'a b c D e f g')
end

return T
