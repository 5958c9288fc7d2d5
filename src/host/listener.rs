//! Where the gateway listens for HTTP.

use super::config::Config;
use super::paths::HostPaths;

const DEFAULT_PORT: u64 = 18789;

/// The URL of `path` for a program on this machine.
pub fn local_url(config: &Config, path: &str) -> String {
    let gateway = &config.json["gateway"];
    let variable = std::env::var("OPENCLAW_GATEWAY_PORT").ok();
    let from_variable = variable.and_then(|port| port.trim().parse().ok());
    let port = from_variable.or(gateway["port"].as_u64());
    let scheme = match gateway["tls"]["enabled"].as_bool() {
        Some(true) => "https",
        _ => "http",
    };
    let port = port.unwrap_or_else(default_port);
    format!("{scheme}://127.0.0.1:{port}{path}")
}

/// In a container, the host listens everywhere unless `bind` is set.
pub fn is_loopback_only(config: &Config) -> bool {
    let bind = config.json["gateway"]["bind"].as_str();
    bind.is_none_or(|bind| bind == "loopback")
}

/// The host derives a profile's port from the 32-bit FNV-1a hash of its name.
fn default_port() -> u64 {
    let Some(profile) = HostPaths::profile() else {
        return DEFAULT_PORT;
    };
    let step = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(16_777_619);
    let hash = profile.bytes().fold(2_166_136_261, step);
    20_000 + u64::from(hash) % 40_000
}
