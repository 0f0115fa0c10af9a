// lspan puts this in its copy of a build. A command has the last word over the build's own settings.
Global / commands += Command.command("lspanIndex") { state =>
  val build = Project.extract(state)
  val indexed = build.structure.allProjectRefs.flatMap { project =>
    val isScala2 = build.getOpt(project / scalaVersion).exists(_.startsWith("2."))
    // Each Scala 2 has its own range of plugin versions, and sbt's default may lie outside it.
    val version: Seq[Def.Setting[?]] =
      if (build.getOpt(project / semanticdbEnabled).contains(true)) Nil
      else Seq(project / semanticdbVersion := "latest.release")
    val synthetics: Seq[Def.Setting[?]] =
      if (isScala2) Seq(project / semanticdbOptions += "-P:semanticdb:synthetics:on") else Nil
    val switches: Seq[Def.Setting[?]] = Seq(Compile, Test).flatMap { configuration =>
      Seq(
        project / configuration / semanticdbEnabled := true,
        // These would rewrite the sources, which the index then would not fit.
        project / configuration / SettingKey[Boolean]("scalafmtOnCompile") := false,
        project / configuration / SettingKey[Boolean]("scalafixOnCompile") := false
      )
    }
    version ++ synthetics ++ switches :+ (project / semanticdbEnabled := true)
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
