(function_declaration name: (_) @name) @definition
(generator_function_declaration name: (_) @name) @definition
(class_declaration name: (_) @name) @definition
(method_definition name: (_) @name) @definition
(pair key: (property_identifier) @name value: [(arrow_function) (function_expression)]) @definition
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression)]) @definition
(expression_statement
  (assignment_expression
    left: (member_expression object: (_) @owner property: (_) @name)
    right: [(arrow_function) (function_expression)])) @definition
(program (lexical_declaration (variable_declarator name: (identifier) @name) @definition))
(program (variable_declaration (variable_declarator name: (identifier) @name) @definition))
(export_statement (lexical_declaration (variable_declarator name: (identifier) @name) @definition))

; Class fields, whose node has another name in TypeScript.
(class_body (_ [(property_identifier) (private_property_identifier)] @name) @definition)

(import_statement) @import
(decorator) @attribute
(comment) @comment
