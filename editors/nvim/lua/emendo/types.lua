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
---@field words? { old: integer[][], new: integer[][] }
---@field stack? emendo.Stack

---@class emendo.FileChanges
---@field uri string
---@field path string
---@field version? integer
---@field binary? boolean
---@field hunks emendo.Hunk[]
---@field diff? string

---@class emendo.GuardedEdit: lsp.TextEdit
---@field expectedText string

---@class emendo.Permission
---@field type? 'permission_request'|'question'
---@field id string
---@field sessionId? string
---@field title string
---@field detail string
---@field choices emendo.Choice[]

---@class emendo.Choice
---@field id string
---@field label string
---@field prompt? string
---@field recommended? boolean

---@class emendo.Item
---@field id string
---@field label string
---@field detail string

---@class emendo.PastTurn
---@field turnId string
---@field text string
---@field images string[]
---@field events emendo.Event[]

---@class emendo.SessionInfo
---@field title string
---@field model string
---@field agent string
---@field usage string

---@class emendo.Waiting
---@field text string
---@field steer boolean

---@class emendo.PickOption
---@field label string
---@field detail string
---@field command string

---@class emendo.Plan
---@field title string
---@field status 'proposed'|'running'|'paused'|'done'|'rejected'
---@field revision integer
---@field summary string
---@field risks string[]
---@field steps emendo.Step[]
---@field message string
---@field lines string[]
---@field actions emendo.PickOption[]

---@class emendo.Step
---@field id string
---@field title string
---@field detail string
---@field phase string
---@field files string[]
---@field check? string
---@field status string
---@field actions emendo.PickOption[]

---@class emendo.Task
---@field id string
---@field agent string
---@field title string
---@field status 'running'|'done'|'failed'|'cancelled'
---@field activity string
---@field actions emendo.PickOption[]

---@class emendo.Completions
---@field replaces string
---@field items { label: string, detail: string, insert: string }[]

---@class emendo.Event
---@field type string
---@field sessionId string
---@field [string] any
