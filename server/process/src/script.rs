pub fn script_command(_: &str, _: &std::path::Path) -> Result<String, String> {
    Err("not built yet".into())
}
pub fn script_extension(_: &str) -> &'static str {
    "txt"
}
