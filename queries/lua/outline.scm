(function_declaration name: (_) @name) @definition
(assignment_statement (variable_list name: (_) @name) (expression_list value: (function_definition))) @definition
(field name: (identifier) @name value: (function_definition)) @definition
(chunk (variable_declaration (assignment_statement (variable_list name: (_) @name))) @definition)

((chunk
  (variable_declaration
    (assignment_statement (expression_list value: (function_call name: (identifier) @_function)))) @import)
  (#eq? @_function "require"))
(comment) @comment
