pub async fn describe_environment(_: &[String]) -> String {
    String::new()
}
