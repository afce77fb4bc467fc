<root BTCPP_format="4">
  <BehaviorTree ID="Floor">
    <LevelCheckpoint signal="floor" lines="1,-6;1,8;-6,1;8,1" matches="{matches}">
      <StateMachine file="square.yml"/>
    </LevelCheckpoint>
  </BehaviorTree>
</root>
