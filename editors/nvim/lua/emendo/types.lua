---@meta
--- The parts of docs/protocol.md that the plugin reads.

---@class emendo.Selection
---@field uri string
---@field range lsp.Range

---@class emendo.Hunk
---@field id string
---@field state 'proposed'|'applied'|'kept'|'undone'
---@field range lsp.Range
---@field oldText string
---@field newText string
---@field turnId string
---@field conflict boolean

---@class emendo.FileChanges
---@field uri string
---@field path string
---@field version? integer
---@field hunks emendo.Hunk[]
---@field diff? string

---@class emendo.GuardedEdit: lsp.TextEdit
---@field expectedText string

---@class emendo.Permission
---@field id string
---@field title string
---@field detail string
---@field choices emendo.Choice[]

---@class emendo.Choice
---@field id string
---@field label string
---@field prompt? string

---@class emendo.Item
---@field id string
---@field label string
---@field detail string

---@class emendo.PastTurn
---@field turnId string
---@field text string
---@field reply string

---@class emendo.Event
---@field type string
---@field sessionId string
---@field [string] any
