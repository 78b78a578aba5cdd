fn main() {
    if let Err(error) = pkg_config::Config::new().range_version("1.1".."2.0").probe("sheaf") {
        panic!("install libsheaf 1.1 or later, and put the folder with sheaf.pc in PKG_CONFIG_PATH: {error}");
    }
}
