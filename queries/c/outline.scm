(function_definition declarator: (_) @declarator) @definition
(type_definition declarator: (_) @declarator) @definition
(struct_specifier name: (_) @name body: (_)) @definition
(union_specifier name: (_) @name body: (_)) @definition
(enum_specifier name: (_) @name body: (_)) @definition
(preproc_def name: (_) @name) @definition
(preproc_function_def name: (_) @name) @definition
(translation_unit (declaration declarator: (init_declarator) @declarator) @definition)

(preproc_include) @import
(comment) @comment
