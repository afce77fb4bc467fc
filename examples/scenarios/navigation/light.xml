<root BTCPP_format="4">
  <BehaviorTree ID="Light">
    <LevelCheckpoint signal="light" matches="{matches}">
      <StateMachine file="square.yml"/>
    </LevelCheckpoint>
  </BehaviorTree>
</root>
