// lspan puts this in its copy of a build. A command has the last word over the build's own settings.
Global / commands += Command.command("lspanIndex") { state =>
  val build = Project.extract(state)
  val indexed = build.structure.allProjectRefs.flatMap { project =>
    val compiler = build.getOpt(project / scalaVersion).getOrElse("")
    val isScala2 = compiler.startsWith("2.")
    val canCachePlugins = compiler.matches("""2\.(13\..*|12\.([5-9]|\d\d).*)""")
    // Each Scala 2 has its own range of plugin versions, and sbt's default may lie outside it.
    val version: Seq[Def.Setting[?]] =
      if (build.getOpt(project / semanticdbEnabled).contains(true)) Nil
      else Seq(project / semanticdbVersion := "latest.release")
    // By default, a file that the plugin cannot index fails its module's compile.
    val options = Seq("synthetics:on", "failures:info", "diagnostics:off").map("-P:semanticdb:" + _)
    val plugin: Seq[Def.Setting[?]] = if (isScala2) Seq(project / semanticdbOptions ++= options) else Nil
    // Else each compile loads the SemanticDB plugin anew, which costs more than a small compile does.
    val caching: Seq[Def.Setting[?]] =
      if (canCachePlugins) Seq(project / semanticdbOptions += "-Ycache-plugin-class-loader:last-modified") else Nil
    val switches: Seq[Def.Setting[?]] = Seq(Compile, Test).flatMap { configuration =>
      Seq(
        project / configuration / semanticdbEnabled := true,
        // These would rewrite the sources, which the index then would not fit.
        project / configuration / SettingKey[Boolean]("scalafmtOnCompile") := false,
        project / configuration / SettingKey[Boolean]("scalafixOnCompile") := false
      )
    }
    version ++ plugin ++ caching ++ switches :+ (project / semanticdbEnabled := true)
  }
  val served: Seq[Def.Setting[?]] = Seq(
    Global / bspEnabled := true,
    Global / serverConnectionType := ConnectionType.Local,
    Global / serverIdleTimeout := None,
    Global / onChangedBuildSource := IgnoreSourceChanges,
    Global / lintUnusedKeysOnLoad := false
  )
  build.appendWithoutSession(indexed ++ served, state)
}

Global / commands += Command.command("lspanReady") { state =>
  Project.extract(state).get(Global / bspWorkspace).keys.foreach(target => System.out.println(s"lspan: target ${target.uri}"))
  System.out.println("lspan: sbt is ready")
  System.out.flush()
  state
}
