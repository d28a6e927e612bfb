(function_definition name: (_) @name) @definition
(class_definition name: (_) @name) @definition
(module (expression_statement (assignment left: (identifier) @name)) @definition)

[(import_statement) (import_from_statement) (future_import_statement)] @import
(decorator) @attribute
(comment) @comment
