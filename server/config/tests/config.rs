use std::fs;

use emendo_config::{Config, ConfigError, Level, ProviderName, SearchEngine};
use tempfile::{TempDir, tempdir};

fn load(home: &TempDir, variables: &[(&str, &str)]) -> Result<Config, ConfigError> {
    Config::load_in(variables.iter().copied().chain([("EMENDO_HOME", home.path().to_str().unwrap())]).collect())
}

fn home_with(content: impl AsRef<[u8]>) -> TempDir {
    let home = tempdir().unwrap();
    fs::write(home.path().join("config.toml"), content).unwrap();
    home
}

#[test]
fn an_empty_home_gives_the_defaults_and_stays_empty() {
    let home = tempdir().unwrap();
    let config = load(&home, &[("EMENDO_MODEL", " ")]).unwrap();
    assert_eq!(config.model, None);
    assert_eq!(config.paths.data_dir, home.path());
    assert_eq!(fs::read_dir(&home).unwrap().count(), 0);
}

#[test]
fn variables_override_the_chosen_provider_alone() {
    let home = home_with(
        "model = 'ollama/a'\n[providers.compatible]\nbase_url = 'http://file'\napi_key_env = 'MINE'\ncontext_window = 5",
    );
    let variables = [
        ("EMENDO_MODEL", "Compatible/org/b"),
        ("EMENDO_BASE_URL", "https://env/v1/"),
        ("EMENDO_API_KEY", "k"),
        ("EMENDO_CONTEXT_WINDOW", "7"),
    ];
    let config = load(&home, &variables).unwrap();
    assert_eq!(config.model.as_ref().unwrap().to_string(), "compatible/org/b");
    let chosen = config.provider(&ProviderName::Compatible);
    assert_eq!(chosen.base_url.unwrap().to_string(), "https://env/v1");
    assert_eq!(chosen.api_key_env.as_deref(), Some("EMENDO_API_KEY"));
    assert_eq!(config.model_settings(config.model.as_ref().unwrap()).context_window.unwrap().get(), 7);
    let other = config.provider(&ProviderName::OpenAi);
    assert_eq!((other.base_url, other.api_key_env), (ProviderName::OpenAi.default_url(), None));
    for name in ["MINE", "EMENDO_API_KEY", "OPENAI_API_KEY", "BRAVE_API_KEY", "AZURE_OPENAI_API_KEY"] {
        assert!(config.secret_variables().contains(&name.into()), "{name}");
    }
}

#[test]
fn files_as_people_save_them_read_the_same() {
    let text = "\u{feff}# 模型\r\nmodel = 'ollama/a'\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16, b"# \xc4\xa3\xd0\xcd\nmodel = 'ollama/a'"] {
        assert_eq!(load(&home_with(bytes), &[]).unwrap().model.unwrap().model, "a");
    }
}

#[test]
fn an_error_gives_the_file_the_line_and_the_key_but_not_the_value() {
    for (text, expected) in [
        ("\r\nmodle = 'SECRET'", "config.toml:2: modle: unknown field"),
        ("# 中文\n\nmodel = 'SECRET'", "config.toml:3: model: expected provider/model"),
        ("model = SECRET", "config.toml:1: model: put the text in straight quotes"),
        ("model = 'SECRET", "model: the closing quote is missing"),
        ("model = 'a/b'\nmodel = 'SECRET'", "config.toml:2: model: this is set twice"),
        ("[docs]\na = \"C:\\Users\\SECRET\"", "a: a backslash in double quotes"),
        ("[docs]\n手册 = '/SECRET'", "手册: this name needs straight quotes"),
        ("[agent\n", "the closing ] is missing"),
        ("web.search = ['a' 'SECRET']", "a comma is missing"),
        ("model: 'SECRET'", "config.toml:1: expected name = value"),
        ("[index]\ncontext_tokens = -1", "expected a whole number, 0 or more"),
        ("[providers.nobody]", "config.toml:1: [providers.nobody]: unknown provider; use one of"),
        ("[providers.ollama]\ncontext_window = 0", "config.toml:2: context_window: "),
        ("[providers.ollama]\nbase_url = 'SECRET:80'", "config.toml:2: base_url: expected an address"),
        ("[providers.openai]\napi_key = 'SECRET'", "config.toml:2: api_key: keys never live in a file"),
        ("[providers.openai]\napi_key_env = 'sk-SECRET'", "config.toml:2: api_key_env: expected the name"),
        ("\nmodel = 'nobody/SECRET'", "config.toml:2: model: unknown provider"),
        ("[agent]\n\nvision_model = 'nobody/SECRET'", "config.toml:3: vision_model: unknown provider"),
        ("[index]\nembedding_model = 'nobody/SECRET'", "config.toml:2: embedding_model: unknown provider"),
        ("[voice]\nspeech_model = 'nobody/SECRET'", "config.toml:2: speech_model: unknown provider"),
        ("[docs]\nhome = '~/a'\nnear = 'SECRET'", "config.toml:3: near: expected an absolute path"),
        ("[agent]\nmax_cost = nan", "config.toml:2: max_cost: expected a number"),
        ("language = 'SECRET'", "config.toml:1: language: expected"),
        ("[providers.'../a']", "config.toml:1: [providers.'../a']: a provider's name"),
        ("[providers.glm.models.a]\nwire = 'SECRET'", "config.toml:2: wire: use one of chat"),
        ("[providers.glm.models.a]\n\ntemprature = 1", "config.toml:3: temprature: unknown field"),
        ("[providers.glm]\nprices = { input = -1, output = 1 }", "config.toml:2: prices: expected a number"),
        ("[providers.glm.headers]\nX-Key = 'SECRET${'", "config.toml:2: X-Key: expected a variable"),
        ("[providers.glm]\nheaders = 'SECRET'", "config.toml:2: headers: expected a table"),
        ("[agent]\ntitles = 'SECRET'", "config.toml:2: titles: expected true or false"),
        ("[permissions]\nlevel = 'SECRET'", "config.toml:2: level: expected \"ask\" or \"auto\""),
        ("[permissions]\nhost = ['SECRET']", "config.toml:2: host: unknown field"),
        ("[permissions]\nroots = [\n'~',\n'SECRET']", "config.toml:2: roots: expected an absolute path"),
        ("[permissions]\nroots = [\"C:\\temp\"]", "single quotes"),
        ("[permissions]\ncommands = [' ']", "config.toml:2: commands: expected a command"),
        ("[web]\nsearch = ['SECRET']", "config.toml:2: search: unknown search engine"),
    ] {
        let error = load(&home_with(text), &[]).unwrap_err().to_string();
        assert!(error.contains(expected) && !error.contains("SECRET"), "{error}");
    }
    for (name, value) in [("EMENDO_MODEL", "x/y"), ("EMENDO_CONTEXT_WINDOW", "8k"), ("EMENDO_BASE_URL", "http://a")] {
        assert!(load(&tempdir().unwrap(), &[(name, value)]).unwrap_err().to_string().starts_with(name));
    }
}

#[test]
fn debug_output_holds_no_secret() {
    let url = ("EMENDO_BASE_URL", "https://me:SECRET@host/v1?key=SECRET");
    let config =
        load(&tempdir().unwrap(), &[("EMENDO_MODEL", "compatible/m"), ("EMENDO_API_KEY", "SECRET"), url]).unwrap();
    let shown = format!("{config:?} {:?}", config.environment.key("EMENDO_API_KEY").unwrap());
    assert!(shown.contains("https://host/v1") && !shown.contains("SECRET"), "{shown}");
}

#[test]
fn recording_the_local_model_keeps_the_rest() {
    for (before, after) in [
        ("", "[local]\nmodel = \"new\"\n"),
        (
            "\u{feff}# 我的\r\nmodel  =  'ollama/a'\r\n",
            "\u{feff}# 我的\r\nmodel  =  'ollama/a'\r\n\r\n[local]\r\nmodel = \"new\"\r\n",
        ),
        ("[local]\nmodel =  'old' # why\nthreads=2\n", "[local]\nmodel =  \"new\" # why\nthreads=2\n"),
        ("local = { model = 'old' }\n", "local = { model = \"new\" }\n"),
    ] {
        let home = home_with(before);
        let config = load(&home, &[]).unwrap();
        config.record_local_model("new").unwrap();
        assert_eq!(fs::read_to_string(&config.paths.config_file).unwrap(), after);
    }
}

#[test]
fn a_file_in_another_encoding_is_read_but_not_rewritten() {
    let gbk = b"agent.check = 'make \xc4\xa3\xd0\xcd'\n";
    let home = home_with(gbk);
    let config = load(&home, &[]).unwrap();
    assert_eq!(config.agent.check.as_deref(), Some("make 模型"));
    assert!(matches!(config.record_local_model("new"), Err(ConfigError::NotUtf8(_))));
    assert_eq!(fs::read(&config.paths.config_file).unwrap(), gbk);
}

#[test]
fn permissions_and_search_have_safe_defaults_and_one_spelling() {
    use SearchEngine::*;
    let Config { permissions, web, .. } = load(&tempdir().unwrap(), &[]).unwrap();
    assert_eq!((permissions.level, permissions.network), (Level::Ask, true));
    assert_eq!(web.search, [Brave, Searxng, DuckDuckGo]);

    let text = "[permissions]\nlevel = 'Auto'\nnetwork = false\nroots = ['~/笔记']\ncommands = [' cargo test * ']\n\
                hosts = ['Docs.RS.', '例子.中国', 'localhost:3000', '[0::1]', '[::1]:80']\n\
                [web]\nsearch = ['DuckDuckGo', 'searxng']\nsearxng_url = 'http://127.0.0.1:8888/'";
    let Config { permissions, web, .. } = load(&home_with(text), &[]).unwrap();
    assert_eq!((permissions.level, permissions.network), (Level::Auto, false));
    assert_eq!(permissions.roots, [std::env::home_dir().unwrap().join("笔记")]);
    assert_eq!(permissions.commands, ["cargo test *"]);
    assert_eq!(permissions.hosts, ["docs.rs", "xn--fsqu00a.xn--fiqs8s", "localhost:3000", "[::1]", "[::1]:80"]);
    assert_eq!(web.search, [DuckDuckGo, Searxng]);
    assert_eq!(web.searxng_url.unwrap().to_string(), "http://127.0.0.1:8888");
}

#[test]
fn what_is_no_host_is_refused() {
    for host in ["", "https://docs.rs", "docs.rs/a", "*.rs", ".rs", "a b", "me@docs.rs", "a:99999", "a:", "::1"] {
        let error = load(&home_with(format!("permissions.hosts = ['{host}']")), &[]).unwrap_err();
        assert!(error.to_string().contains("expected a host"), "{host}: {error}");
    }
}

#[test]
fn recording_the_model_keeps_the_rest_and_refuses_an_unknown_provider() {
    let home = home_with("#:schema s.json\r\n# 我的\r\n[providers.Work]\r\nbase_url = 'http://a'\r\n");
    let config = load(&home, &[]).unwrap();
    assert!(config.record_model("wrok/m").unwrap_err().to_string().contains("local, work"));
    config.record_model("WORK/a\"b").unwrap();
    assert_eq!(load(&home, &[]).unwrap().model.unwrap().to_string(), "work/a\"b");
    let text = fs::read_to_string(&config.paths.config_file).unwrap();
    assert!(text.starts_with("#:schema s.json\r\n") && text.contains("# 我的\r\n[providers.Work]\r\n"), "{text}");
}

#[test]
fn a_named_endpoint_has_its_own_key_and_its_headers_secrets_are_keys() {
    let home = home_with(
        "[providers.'公司']\nbase_url = 'https://a.example'\napi_key_env = 'WORK'\n\
         headers = { X-Auth = 'Bearer written-out', X-Via = 'a ${VIA} b', X-Team = 'no-secret' }",
    );
    let config = load(&home, &[("WORK", "the-own-key"), ("VIA", "from-a-variable"), ("OPENAI_API_KEY", "k")]).unwrap();
    assert_eq!(config.key_place(&"公司".parse().unwrap()).fetch().unwrap().unwrap().reveal(), "the-own-key");
    assert_eq!(config.key_values(), ["from-a-variable", "the-own-key", "written-out"]);
    assert!(config.secret_variables().contains(&"VIA".into()) && !format!("{config:?}").contains("written-out"));
}

#[test]
fn azures_key_goes_only_to_azure() {
    for (endpoint, gets_key) in [("https://r.openai.azure.com/", true), ("https://r.openai.azure.com.example", false)] {
        let variables = [("AZURE_OPENAI_ENDPOINT", endpoint), ("AZURE_OPENAI_API_KEY", "k")];
        let config = load(&tempdir().unwrap(), &variables).unwrap();
        assert_eq!(config.key_place(&ProviderName::Azure).source().is_some(), gets_key);
    }
}
