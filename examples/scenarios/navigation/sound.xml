<root BTCPP_format="4">
  <BehaviorTree ID="Sound">
    <LevelCheckpoint signal="sound" matches="{matches}">
      <StateMachine file="square.yml"/>
    </LevelCheckpoint>
  </BehaviorTree>
</root>
