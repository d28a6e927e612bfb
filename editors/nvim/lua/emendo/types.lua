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
---@field sessionId? string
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

---@class emendo.SessionInfo
---@field title string
---@field model string
---@field usage string

---@class emendo.Waiting
---@field text string
---@field steer boolean

---@class emendo.PickOption
---@field label string
---@field detail string
---@field command string

---@class emendo.Completions
---@field replaces string
---@field items { label: string, detail: string, insert: string }[]

---@class emendo.Event
---@field type string
---@field sessionId string
---@field [string] any
